// The cases, with their results on the published prompt beside those on the draft.

import { openDialog } from "../widget/dialogs.js";
import { button, h } from "../widget/dom.js";
import { EXPECTATIONS, caseView, editCase } from "./cases.js";
import { callsView, passagesView } from "./evidence.js";
import { PRIMARY, action, badge, card, counted, facts, fill, money, remark, table, words } from "./parts.js";

const STATUSES = { PASSED: ["Passed", "good"], FAILED: ["Failed", "bad"], ERROR: ["Could not run", "warning"] };

export class Runs {
  #app;
  #bench;
  #body = h("div", { class: "cb-stack" });
  #stop = button("Stop", () => (this.#stop.hidden = true), { hidden: true });
  // {prompts: the texts that were run, revisions: each case's by id, reports: the published prompt's, then a draft's}
  #last = null;

  /** `bench` has state, draft() and reload(). */
  constructor(app, bench) {
    [this.#app, this.#bench] = [app, bench];
    const messages = h("div");
    const tools = [
      button("New case", () => this.#edit({ case: { messages: [] } })),
      this.#stop,
      action("Run the cases", messages, () => this.#run(), PRIMARY),
    ];
    const purpose = remark("A case is a question, and what makes its answer right. Running them calls the model, at its usual cost.");
    this.view = card("Cases", tools, purpose, messages, this.#body);
  }

  /** Takes up the runs that this tab made before a reload, unless they have been purged. */
  async restore() {
    const { ids, ...rest } = this.#app.saved.get("runs") ?? {};
    const reports = ids && (await Promise.all(ids.map((run_id) => this.#app.ask("report", { run_id }))).catch(() => null));
    if (reports) this.#last = { ...rest, reports };
  }

  /** How many cases fail on this text, if it is what was last run. */
  failuresOn(text) {
    const report = this.#last?.reports[this.#last.prompts.indexOf(text)];
    return report && !report.waiting ? report.failed + report.errors : null;
  }

  async #edit(entry) {
    if (entry.case.user) {
      const reason = remark("This case runs as a particular user, so it can be changed only in the chatbot's seed file.");
      openDialog(this.#app.root, "The case", reason, caseView(entry.case)).classList.add("cb-editor");
    } else if (await editCase(this.#app, this.#bench.state.tools, entry)) {
      await this.#bench.reload().catch((error) => this.#app.say(error.message));
    }
  }

  async #run() {
    await this.#bench.reload();
    const { cases, versions } = this.#bench.state;
    if (!cases.length) throw new Error("There is no case to run yet. Add one with New case.");
    const prompts = [...new Set([versions[0].prompt, this.#bench.draft()])];
    if (prompts[1]?.trim() === "") throw new Error("The draft is empty. Write it, or discard it.");
    const reports = [];
    for (const [place, prompt] of prompts.entries()) reports.push(await this.#app.ask("start_run", place ? { prompt } : {}));
    const revisions = Object.fromEntries(cases.map(({ id, revision }) => [id, revision]));
    this.#last = { prompts, revisions, reports };
    this.#app.saved.set("runs", { prompts, revisions, ids: reports.map(({ run_id }) => run_id) });
    this.#stop.hidden = false;
    try {
      while (!this.#stop.hidden && this.view.isConnected && reports.some(({ waiting }) => waiting)) {
        this.draw();
        const place = reports.at(-1).waiting > reports[0].waiting ? 1 : 0;
        const step = await this.#app.ask("run_next", { run_id: reports[place].run_id });
        const [played] = step.cases;
        reports[place] = { ...step, cases: reports[place].cases.map((result) => (result.name === played?.name ? played : result)) };
      }
    } finally {
      this.#stop.hidden = true;
      this.draw();
    }
  }

  draw() {
    const { cases } = this.#bench.state;
    if (!cases.length) return fill(this.#body, h("p", { class: "cb-nothing" }, "There is no case yet. Add one here, or from Review."));
    const reports = this.#last?.reports ?? [];
    const titles = reports.map((_, place) => this.#title(place));
    const tally = { Mended: 0, Broken: 0 };
    const rows = cases.map((entry) => {
      const isAsRun = this.#last?.revisions[entry.id] === entry.revision;
      const results = reports.map((report) => isAsRun && report.cases.find(({ name }) => name === entry.case.name));
      const change = { "FAILED PASSED": "Mended", "PASSED FAILED": "Broken" }[results.map((result) => result?.status).join(" ")];
      if (change) tally[change]++;
      const name = button(entry.case.name, () => this.#edit(entry), { class: "cb-link", dir: "auto" });
      const cells = results.map((result) => this.#cell(result, () => this.#showResults(entry.case.name, titles, results)));
      if (change) cells[1].push(h("strong", {}, change));
      return [[name, h("p", { class: "cb-remark cb-clipped", dir: "auto" }, entry.case.messages.join(" › "))], ...cells];
    });
    const headings = reports.map((report, place) => [titles[place], remark(`${report.passed} of ${report.cases.length} passed`)]);
    fill(this.#body, reports.length > 0 && this.#summary(tally), table("Cases", ["Case", ...headings], rows));
  }

  #title(place) {
    const [published] = this.#bench.state.versions;
    const text = this.#last.prompts[place];
    if (text === published.prompt) return "Published";
    if (place === 0) return `Version ${this.#last.reports[0].prompt_version}`;
    return text === this.#bench.draft() ? "Draft" : "Earlier draft";
  }

  #cell(result, show) {
    if (!(result?.status in STATUSES)) return [remark(result && !this.#stop.hidden ? "Waiting…" : "Not run")];
    const [label, tone] = STATUSES[result.status];
    const isJudged = result.checks.some(({ kind }) => kind === "judge");
    return [button(label, show, { class: `cb-badge cb-${tone}`, title: "See the reply" }), isJudged && remark("model-judged")];
  }

  #summary({ Mended, Broken }) {
    const { reports } = this.#last;
    const sum = (key) => reports.reduce((total, report) => total + (report[key] ?? 0), 0);
    const all = reports.reduce((total, { cases }) => total + cases.length, 0);
    if (!this.#stop.hidden) return h("progress", { max: all, value: all - sum("waiting"), "aria-label": "Cases run" });
    const cost = reports.every((report) => report.cost != null) ? `, and cost ${money(sum("cost"))}` : "";
    // A run with gaps proves nothing about the change.
    const verdict =
      (sum("waiting") && "The run was stopped. ") ||
      (sum("errors") && "Some cases could not run, so the result is not complete. ") ||
      (reports.length > 1 && `The change mends ${counted(Mended, "case")} and breaks ${Broken || "none"}. `);
    return h(
      "p",
      { role: "status" },
      verdict && h("strong", {}, verdict),
      `It took ${(sum("duration_ms") / 1000).toFixed(1)} s${cost}. Choose a result to see the reply.`,
    );
  }

  #showResults(name, titles, results) {
    const columns = results.map((result, place) => result?.status in STATUSES && resultView(titles[place], result));
    const asked = facts(["The user says", results.find(Boolean).messages.map(words)]);
    openDialog(this.#app.root, name, asked, h("div", { class: "cb-pair" }, columns)).classList.add("cb-editor", "cb-wide");
  }
}

function resultView(title, { status, reply, error, checks, sources, tool_calls }) {
  const checkView = ({ kind, expected, status, reason }) =>
    h("div", {}, badge(...STATUSES[status]), words(`${EXPECTATIONS.get(kind)[0]}: ${expected}`), reason && remark(reason));
  return card(
    title,
    badge(...STATUSES[status]),
    facts(
      ["Error", error && words(error)],
      ["Reply", reply && words(reply)],
      ["Checks", !error && checks.map(checkView)],
      ["Passages", !error && passagesView(sources)],
      ["Tool calls", callsView(tool_calls)],
    ),
  );
}
