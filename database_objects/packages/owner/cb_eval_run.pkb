create or replace package body cb_eval_run as

   c_waiting constant varchar2(10) := 'WAITING';

   function planned(
      p_chatbot_id     in number,
      p_model_id       in number,
      p_prompt         in clob,
      p_calls_model    in boolean,
      p_judge_model_id in number
   ) return cb_eval_runs%rowtype is
      l_prompt  clob;
      l_default number;
      l_model   cb_ai_models%rowtype;
      l_run     cb_eval_runs%rowtype;
   begin
      cb_chatbot.check_exists(p_chatbot_id);
      cb_limit.check_size('The prompt', length(p_prompt), cb_limit.c_message);
      select b.prompt, b.default_model_id into l_prompt, l_default from cb_chatbots b where b.id = p_chatbot_id;
      l_run.chatbot_id := p_chatbot_id;
      l_run.calls_model := case when p_calls_model then 'Y' else 'N' end;
      l_run.model_id := coalesce(p_model_id, l_default);
      if p_calls_model then
         l_model := cb_model.load(l_run.model_id, p_chatbot_id, null);
         l_run.model_name := l_model.name;
         l_model := cb_model.load(coalesce(p_judge_model_id, l_run.model_id), p_chatbot_id, null);
         l_run.judge_model_id := l_model.id;
      end if;
      l_run.prompt_version := cb_prompt.current_version(p_chatbot_id);
      if not cb_text.is_blank(p_prompt) and cb_text.differs(p_prompt, l_prompt) then
         l_run.draft_prompt := p_prompt;
      end if;
      l_run.is_trial := case when l_run.draft_prompt is not null or p_model_id <> l_default then 'Y' else 'N' end;
      return l_run;
   end planned;

   function open_run(
      p_chatbot_id     in number,
      p_model_id       in number,
      p_prompt         in clob,
      p_calls_model    in boolean,
      p_judge_model_id in number,
      p_case_name      in varchar2
   ) return number is
      l_run cb_eval_runs%rowtype := planned(p_chatbot_id, p_model_id, p_prompt, p_calls_model, p_judge_model_id);
   begin
      insert into cb_eval_runs values l_run returning id into l_run.id;

      insert into cb_eval_results (run_id, case_id, status)
      select l_run.id, c.id, c_waiting
        from cb_cases c
       where c.chatbot_id = p_chatbot_id
         and c.name = coalesce(p_case_name, c.name);
      if sql%rowcount = 0 then
         cb_error.fail(
            cb_error.c_not_found,
            case when p_case_name is null
               then 'This chatbot has no cases. Add [[chatbots.cases]] to its seed file, or write one in the console.'
               else 'This chatbot has no case "' || p_case_name || '". See `cbtool eval --list`.'
            end
         );
      end if;
      return l_run.id;
   end open_run;

   function run_of(p_run_id in number) return cb_eval_runs%rowtype is
   begin
      for l_run in (select r.* from cb_eval_runs r where r.id = p_run_id) loop
         return l_run;
      end loop;
      cb_error.fail(cb_error.c_not_found, 'There is no evaluation run ' || p_run_id || '. Start one.');
   end run_of;

   -- A result is compared with the latest like it. A trial is passed over where it can be: it changed nothing.
   function change_of(p_run in cb_eval_runs%rowtype, p_result in cb_eval_results%rowtype) return varchar2 is
      l_before cb_eval_results.status%type;
   begin
      for l_row in (
         select e.status
           from cb_eval_results e
           join cb_eval_runs r on r.id = e.run_id
          where e.case_id = p_result.case_id
            and e.status not in (c_waiting, cb_expectation.c_error)
            and r.id < p_run.id
            and r.calls_model = p_run.calls_model
          order by r.is_trial, r.id desc
          fetch first 1 row only
      ) loop
         l_before := l_row.status;
      end loop;
      return case
         when p_result.status in (c_waiting, cb_expectation.c_error) then null
         when l_before is null then 'NEW'
         when l_before = cb_expectation.c_failed and p_result.status <> cb_expectation.c_failed then 'MENDED'
         when l_before <> cb_expectation.c_failed and p_result.status = cb_expectation.c_failed then 'BROKEN'
      end;
   end change_of;

   function as_json(p_run in cb_eval_runs%rowtype, p_result in cb_eval_results%rowtype) return json_object_t is
      l_entry json_object_t := json_object_t();
   begin
      for l_case in (select c.name, c.messages from cb_cases c where c.id = p_result.case_id) loop
         l_entry.put('name', l_case.name);
         l_entry.put('messages', cb_json.parse_array(l_case.messages));
      end loop;
      l_entry.put('status', p_result.status);
      cb_json.put_text(l_entry, 'change', change_of(p_run, p_result));
      l_entry.put('checks', cb_json.parse_array(p_result.checks));
      cb_json.put_text(l_entry, 'reply', p_result.reply);
      l_entry.put('sources', cb_json.parse_array(p_result.sources));
      l_entry.put('tool_calls', cb_json.parse_array(p_result.tool_calls));
      cb_json.put_text(l_entry, 'error', p_result.error_message);
      l_entry.put('duration_ms', p_result.duration_ms);
      l_entry.put('input_tokens', p_result.input_tokens);
      l_entry.put('output_tokens', p_result.output_tokens);
      l_entry.put('cost', p_result.cost);
      return l_entry;
   end as_json;

   function played(p_run in cb_eval_runs%rowtype, p_case_id in number) return cb_eval_results%rowtype is
      l_started constant timestamp with time zone := systimestamp;
      l_case    cb_cases%rowtype;
      l_result  cb_eval_results%rowtype;
   begin
      select c.* into l_case from cb_cases c where c.id = p_case_id;
      l_result := cb_trial.play(p_run, l_case);
      l_result.case_id := p_case_id;
      l_result.duration_ms := round(cb_clock.seconds_between(l_started, systimestamp) * 1000);
      select coalesce(sum(l.input_tokens), 0), coalesce(sum(l.output_tokens), 0),
             case when count(l.cost) = count(*) then coalesce(sum(l.cost), 0) end
        into l_result.input_tokens, l_result.output_tokens, l_result.cost
        from cb_priced_calls l
       where l.chatbot_id = p_run.chatbot_id
         and l.eval_run_id = p_run.id
         and l.created >= l_started;
      return l_result;
   end played;

   function run_next(p_run_id in number) return json_object_t is
      l_run    constant cb_eval_runs%rowtype := run_of(p_run_id);
      l_id     number;
      l_result cb_eval_results%rowtype;
   begin
      -- A run plays one case at a time, whoever asks.
      select r.id into l_id from cb_eval_runs r where r.id = p_run_id for update;
      select min(e.case_id) into l_id from cb_eval_results e where e.run_id = p_run_id and e.status = c_waiting;
      if l_id is null then
         return null;
      end if;
      l_result := played(l_run, l_id);
      update cb_eval_results e
         set e.status = l_result.status, e.checks = l_result.checks, e.sources = l_result.sources,
             e.tool_calls = l_result.tool_calls, e.reply = l_result.reply, e.error_message = l_result.error_message,
             e.duration_ms = l_result.duration_ms, e.input_tokens = l_result.input_tokens,
             e.output_tokens = l_result.output_tokens, e.cost = l_result.cost
       where e.run_id = p_run_id
         and e.case_id = l_id;
      return as_json(l_run, l_result);
   end run_next;

   function report_with(p_run_id in number, p_cases in json_array_t) return json_object_t is
      l_run    constant cb_eval_runs%rowtype := run_of(p_run_id);
      l_report json_object_t := json_object_t();
   begin
      for l_sum in (
         select count(case when e.status = cb_expectation.c_passed then 1 end) as passed,
                count(case when e.status = cb_expectation.c_failed then 1 end) as failed,
                count(case when e.status = cb_expectation.c_error then 1 end) as faulty,
                count(case when e.status = cb_expectation.c_unchecked then 1 end) as unchecked,
                count(case when e.status = c_waiting then 1 end) as waiting,
                sum(e.duration_ms) as duration_ms, sum(e.input_tokens) as input_tokens,
                sum(e.output_tokens) as output_tokens,
                case when count(e.cost) = count(e.duration_ms) then sum(e.cost) end as total_cost
           from cb_eval_results e
          where e.run_id = p_run_id
      ) loop
         l_report.put('passed', l_sum.passed);
         l_report.put('failed', l_sum.failed);
         l_report.put('errors', l_sum.faulty);
         l_report.put('unchecked', l_sum.unchecked);
         l_report.put('waiting', l_sum.waiting);
         l_report.put('duration_ms', l_sum.duration_ms);
         l_report.put('input_tokens', l_sum.input_tokens);
         l_report.put('output_tokens', l_sum.output_tokens);
         l_report.put('cost', l_sum.total_cost);
      end loop;
      l_report.put('run_id', l_run.id);
      l_report.put('created', cb_text.iso_time(l_run.created));
      cb_json.put_text(l_report, 'model', l_run.model_name);
      l_report.put('prompt_version', l_run.prompt_version);
      l_report.put('is_draft', l_run.draft_prompt is not null);
      l_report.put('cases', p_cases);
      return l_report;
   end report_with;

   function report(p_run_id in number) return json_object_t is
      l_run   constant cb_eval_runs%rowtype := run_of(p_run_id);
      l_cases json_array_t := json_array_t();
   begin
      for l_result in (select e.* from cb_eval_results e where e.run_id = p_run_id order by e.case_id) loop
         l_cases.append(as_json(l_run, l_result));
      end loop;
      return report_with(p_run_id, l_cases);
   end report;

   function step(p_run_id in number) return json_object_t is
      l_played constant json_object_t := run_next(p_run_id);
      l_cases  json_array_t := json_array_t();
   begin
      if l_played is not null then
         l_cases.append(l_played);
      end if;
      return report_with(p_run_id, l_cases);
   end step;

   procedure erase_user(p_user_id in varchar2) is
   begin
      delete from cb_eval_results e where e.case_id in (select c.id from cb_cases c where c.user_id = p_user_id);
   end erase_user;

   procedure purge(p_before in timestamp with time zone) is
   begin
      delete from cb_eval_runs r where r.created < p_before;
   end purge;

end cb_eval_run;
/
