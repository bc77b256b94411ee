"""Install scripts as DBAs write them, and what a seed keeps for Oracle alone."""

import pytest

from cbtool.deploy.postgres import PostgresInstaller
from cbtool.errors import DatabaseError
from cbtool.seed import seed_file
from tests.catalog.samples import TOOL_SOURCE, put
from tests.support.chat import column

INSTALL = """
set echo off
connect depot/&password
rem It's run from the seed's folder.
alter session set nls_language = American nls_date_format = 'YYYY-MM-DD';
alter session set current_schema = depot;
@@create
@db/parts/rows.sql;
start "db/parts/the code.sql"
"""
CREATE = """
Prompt Creating the depots ....
CREATE TABLE depots (code CHAR(3) CONSTRAINT depot_code_nn NOT NULL, keeper NUMBER(4), opened DATE) ORGANIZATION HEAP;
CREATE UNIQUE INDEX depot_pk ON depots (code);
ALTER TABLE depots ADD (CONSTRAINT depot_pk PRIMARY KEY (code));
CREATE TABLE keepers (
   id NUMBER(4), depot CHAR(3) REFERENCES depots, shift NUMBER, desk NUMBER,
   CONSTRAINT keeper_shift CHECK (shift < 4), CONSTRAINT keeper_desk UNIQUE (shift, desk)
);
CREATE UNIQUE INDEX keeper_pk ON keepers (id);
ALTER TABLE keepers ADD CONSTRAINT keeper_pk PRIMARY KEY (id)
   USING INDEX PCTFREE 10 STORAGE (INITIAL 65536) TABLESPACE users ENABLE;
ALTER TABLE depots ADD CONSTRAINT depot_keeper FOREIGN KEY (keeper) REFERENCES keepers DISABLE;
ALTER TABLE "DEPOT"."KEEPERS" MODIFY ("DEPOT" NOT NULL ENABLE);
REVOKE SELECT ON keepers FROM PUBLIC;
"""
ROWS = """
ALTER TABLE depots DISABLE CONSTRAINT depot_keeper;
ALTER TABLE keepers MODIFY CONSTRAINT keeper_shift DISABLE;
ALTER TABLE keepers DISABLE CONSTRAINT keeper_desk;
BEGIN
   INSERT INTO depots VALUES ('N', 7, '2020-05-17');
   INSERT INTO keepers VALUES (7, 'N', 9, 1);
END;
/
COMMIT;
ALTER TABLE keepers DISABLE PRIMARY KEY CASCADE;
ALTER TABLE keepers ENABLE PRIMARY KEY;
ALTER TABLE depots ENABLE CONSTRAINT depot_keeper;
ALTER TABLE keepers ENABLE NOVALIDATE CONSTRAINT keeper_shift;
ALTER TABLE keepers ENABLE CONSTRAINT keeper_desk;
ALTER TABLE keepers ADD CONSTRAINT keeper_id CHECK (id > 7) ENABLE NOVALIDATE;
"""
CODE = """
CREATE OR REPLACE TRIGGER closed BEFORE INSERT ON depots
BEGIN RAISE_APPLICATION_ERROR(-20001, 'Closed'); END;
/
CREATE OR REPLACE TRIGGER kept BEFORE DELETE ON depots
BEGIN RAISE_APPLICATION_ERROR(-20002, 'Kept'); END;
/
ALTER TABLE depots DISABLE ALL TRIGGERS;
ALTER TRIGGER kept ENABLE;
ALTER TRIGGER kept COMPILE;
"""
REFUSED_ROWS = {
    "insert into depots values ('N', 7, null)": "depot_pk",
    "insert into depots values ('S', 8, null)": "depot_keeper",
    "insert into keepers values (8, 'N', 1, 1), (8, 'N', 1, 2)": "keeper_pk",
    "insert into keepers values (6, 'N', 1, 1)": "keeper_id",
    "insert into keepers values (8, null, 1, 1)": '"depot"',
    "insert into keepers values (8, 'N', 4, 1)": "keeper_shift",
    "insert into keepers select id + 1, 'N', 1, 1 from keepers union all select 9, 'N', 1, 1 from dual": "keeper_desk",
    "delete from depots": "Kept",
}


def seed_with(folder, script, files=()):
    for name, text in {"db/install.sql": script, **dict(files)}.items():
        put(folder / name, text)
    return put(folder / "seed.toml", 'sql = ["db/install.sql"]')


@pytest.mark.embedded_only
def test_an_install_script_loads_as_it_is_and_keeps_its_switches(cbtool, db, tmp_path, monkeypatch):
    files = {"db/create.sql": CREATE, "db/parts/rows.sql": ROWS, "db/parts/the code.sql": CODE}
    result = cbtool("seed", seed_with(tmp_path, INSTALL, files))
    assert result.exit_code == 0, result.stderr
    assert result.stderr.count("passed over, as a seed installs everything in cbtool's own schema") == 2

    # As after an upgrade, all is translated again. A statement is added too, which needs the session's format.
    monkeypatch.setattr(PostgresInstaller, "checksum_salt", lambda self: "another translator")
    result = cbtool("seed", seed_with(tmp_path, f"{INSTALL}insert into depots values ('W', 7, '2021-06-18');", files))
    assert "Installed trigger closed" in result.stdout, result.stderr

    rows = db.query("select code, to_char(opened, 'DD.MM.YYYY') as opened from depots order by code")
    assert rows == [{"code": "N  ", "opened": "17.05.2020"}, {"code": "W  ", "opened": "18.06.2021"}]
    for statement, cause in REFUSED_ROWS.items():
        with pytest.raises(DatabaseError, match=cause):
            db.execute(statement)
        db.rollback()


TABLE = "create table t (a number constraint t_pk primary key, b number constraint t_fk references t);\n"
FAULTS = {
    "@missing": "install.sql:1: there is no file",
    "\n@@install": "install.sql:2: install.sql is running already",
    "host rm old.log": "no command of the operating system",
    "@other.sql hr": "with no arguments",
    "alter session set nls_territory = germany;": "a session with nls_territory = germany cannot run",
    f"{TABLE}alter table t disable primary key;": "ORA-02297",
    f"{TABLE}alter table t enable constraint other;": "ORA-02430",
    f"{TABLE}alter table t disable constraint t_fk; insert into t values (1, 2);"
    "alter table t enable constraint t_fk;": 'violates foreign key constraint "t_fk"',
    "alter trigger missing disable;": "ORA-04080",
}


@pytest.mark.embedded_only
def test_a_script_that_cannot_be_followed_says_why(cbtool, tmp_path):
    for script, reason in FAULTS.items():
        result = cbtool("seed", seed_with(tmp_path, script))
        assert result.exit_code == 1 and reason in result.stderr, (script, result.stderr)


MARKED = """
sql = ["tools.sql", { file = "dynamic.sql", oracle_only = true }]

[[tools]]
name = "move"
description = "Moves the parcel."
function = "move_parcel"

[[tools]]
name = "anything"
description = "Runs dynamic SQL."
function = "dynamic_tool"
oracle_only = true

[[chatbots]]
name = "depot"
prompt = "Be brief."
tools = ["move", "anything"]
"""
DYNAMIC = """create function dynamic_tool(p_arguments clob, p_context clob) return clob is
begin execute immediate 'begin null; end;'; return '{}'; end;"""


def test_what_is_marked_as_oracles_is_left_out_elsewhere_and_named(cbtool, db, tmp_path):
    put(tmp_path / "tools.sql", TOOL_SOURCE)
    put(tmp_path / "dynamic.sql", DYNAMIC)

    result = cbtool("seed", put(tmp_path / "seed.toml", MARKED))

    assert result.exit_code == 0, result.stderr
    enabled = db.query("select t.name from cb_tools t join cb_chatbot_tools c on c.tool_id = t.id order by t.name")
    is_oracle = db.dialect == "oracle"
    assert [row["name"] for row in enabled] == (["anything", "move"] if is_oracle else ["move"])
    assert ("Left out dynamic.sql" in result.stderr and "Left out tool anything" in result.stderr) != is_oracle


def test_the_mark_must_be_true_or_false(cbtool, tmp_path):
    result = cbtool("seed", put(tmp_path / "seed.toml", 'sql = [{ file = "a.sql", oracle_only = "yes" }]'))
    assert result.exit_code == 1 and "oracle_only must be true or false" in result.stderr


def test_sql_after_runs_again_only_for_a_chatbot_that_was_removed_and_made_anew(db, tmp_path):
    def seed(*chatbots):
        rows = "".join(f'[[chatbots]]\nname = "{name}"\n' for name in chatbots)
        seed_file(db, put(tmp_path / "seed.toml", f'sql = ["before.sql"]\nsql_after = ["after.sql"]\n{rows}'))
        return column(db, "select source from cb_log order by id")

    for name in ("before", "after"):
        put(tmp_path / f"{name}.sql", f"insert into cb_log (source) values ('{name}');")
    assert seed("desk") == seed("desk", "till") == ["before", "after"]

    db.execute("delete from cb_chatbots where name = 'desk'")

    assert seed("till") == ["before", "after"]
    assert seed("desk", "till") == seed("desk", "till") == ["before", "after", "after"]
