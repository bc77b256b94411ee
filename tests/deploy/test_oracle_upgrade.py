"""Upgrading on Oracle, by `deploy` on the stand-in and by the exports' blocks. Neither is Oracle itself."""

import json

import oracledb
import pytest

from cbtool.deploy import deploy, export_upgrade, user_ids
from cbtool.deploy.ledger import Ledger
from cbtool.deploy.sources import render
from cbtool.deploy.status import status
from cbtool.oracle import grants
from cbtool.oracle.options import OracleOptions
from cbtool.oracle.statements import statements
from cbtool.target import Target
from cbtool.units import Unit
from tests.contract.test_upgrade import DUMPS, load
from tests.deploy.exported import ExportedSchema, parts
from tests.deploy.test_migrations import add_fill, new_release, old_release
from tests.oracle.conftest import DSN
from tests.oracle.stand_in import Killed, StandIn

pytestmark = pytest.mark.embedded_only

OPTIONS = OracleOptions()


@pytest.fixture
def new_oracle(tmp_path_factory, monkeypatch):
    def new():
        stand_in = StandIn(tmp_path_factory.mktemp("oracle"))
        monkeypatch.setattr(oracledb, "connect", stand_in.connect)
        return stand_in

    return new


def deploy_to_oracle(**flags):
    with Target(DSN).connect() as db:
        deploy(db, flags)
        return status(db).up_to_date


def shape(oracle):
    views = ("user_tab_columns", "user_constraints", "user_indexes", "user_tab_privs_made", "all_synonyms")
    lists = [oracle.objects(), *(oracle.sql(f"select * from {view}") for view in views)]
    # The migration library makes its own tables when it first has work.
    return [sorted((row for row in rows if "yoyo" not in str(row).lower()), key=str) for rows in lists]


def ledger(oracle):
    rows = oracle.sql("select kind, name, checksum, source from cb_deployments")
    return {(kind, name, checksum, kind == "setting" and source) for kind, name, checksum, source in rows}


def test_an_upgrade_killed_after_any_of_its_statements_resumes_to_the_shape_of_a_fresh_install(release, new_oracle):
    old_release(release)
    first = new_oracle()
    deploy_to_oracle()
    new_release(release)
    fresh = new_oracle()
    deploy_to_oracle()

    def upgrade(fatal):
        oracle = new_oracle()
        first.open_store().backup(oracle.open_store())

        def die(*_):
            if len(oracle.ddl()) > fatal:
                oracle.dead = True
                raise Killed

        oracle.on_statement = die
        try:
            deploy_to_oracle()
        except Killed:
            oracle.dead, oracle.on_statement = False, lambda *_: None
        assert deploy_to_oracle()
        assert shape(oracle) == shape(fresh), fatal
        return oracle.ddl()

    whole = upgrade(1000)
    assert "alter table cb_pets modify (name null)" in whole
    for fatal in range(len(whole)):
        upgrade(fatal)


@pytest.fixture
def exported(release, scratch_postgres):
    old_release(release)
    schema = ExportedSchema(scratch_postgres)
    assert schema.run(OPTIONS.changed({"grant_to": ["shop"]}))[1] == {}
    assert schema.parts() == parts(render(OPTIONS))
    return schema


def test_an_export_takes_every_kind_of_step_once_and_drops_what_is_gone(exported, release):
    new_release(release)
    (release.objects / "triggers/cb_pets_biu.trg").unlink()

    sent, errors = exported.run(OPTIONS)
    again, _ = exported.run(OPTIONS)

    assert (errors, exported.parts()) == ({}, parts(render(OPTIONS)))
    assert "update cb_pets set kind = 'dog' where kind = 'hound'" in sent
    assert {name for _, name, _, _ in exported.ledger()}.isdisjoint({"cb_cages", "cb_pets_biu"})
    assert [sql for sql in again if not sql.startswith(("grant", "alter session", "drop index if"))] == []


def test_an_export_keeps_the_schemas_that_an_earlier_one_granted_to(exported):
    exported.db.execute("insert into session_privs values ('CREATE ANY SYNONYM')")

    sent, errors = exported.run(OPTIONS.changed({"grant_to": ["hr"]}))

    assert errors == {}
    assert set(sent) >= {*grants.object_grants("SHOP"), *grants.object_grants("HR")}
    assert exported.db.scalar("select count(*) from all_synonyms") == 2 * len(grants.RIGHTS)
    options = exported.db.scalar("select source from cb_deployments where name = 'options'")
    assert json.loads(options)["grant_to"] == ["HR", "SHOP"]


def test_after_a_failed_migration_sql_workshop_records_no_release_and_a_second_run_finishes(exported, release):
    new_release(release)

    _, errors = exported.run(OPTIONS, failing=["migrate_0003_second"])

    assert errors.keys() == {"migrate_0004_third", "drop_gone_objects", "record_release"}
    assert not exported.db.query("select 1 from cb_deployments where name = 'release'")
    assert (exported.run(OPTIONS)[1], exported.parts()) == ({}, parts(render(OPTIONS)))


def test_an_export_refuses_a_newer_schema_and_a_table_that_is_not_ours(exported, release):
    exported.has([Unit("table", "cb_houses", "", "create table cb_houses (mine number)")])
    new_release(release)
    assert "cbtool did not install CB_HOUSES" in exported.run(OPTIONS)[1]["claim_objects"]

    exported.db.execute("insert into cb_deployments (kind, name) values ('migration', '0099_later')")
    assert "A newer cbtool" in exported.run(OPTIONS)[1]["claim_objects"]


def test_an_export_fills_in_batches_and_resumes_after_the_last_that_was_done(exported, release, monkeypatch):
    exported.db.execute("insert into cb_pets (id, name, mood) select n * 10, n, n from generate_series(1, 7) n")
    add_fill(release)
    monkeypatch.setattr(export_upgrade, "BATCH", 3)

    def batches():
        return [sql for sql in exported.run(OPTIONS)[0] if sql.startswith("fill")]

    assert exported.run(OPTIONS, failing=["fill_cb_zoo_count_fleas"])[1].keys() == {"record_release"}
    assert batches() == ["fill 10 to 30", "fill 40 to 60", "fill 70 to 70"]
    assert batches() == []
    exported.db.execute(
        "insert into cb_deployments (kind, name, source) values ('setting', 'fill cb_zoo.count_fleas', '60')"
    )
    assert batches() == ["fill 70 to 70"]


@pytest.mark.parametrize("dump", DUMPS, ids=lambda file: file.name)
def test_deploy_and_the_export_take_a_released_schema_to_a_fresh_install(
    dump, scratch_postgres, embedded_server, new_oracle
):
    """A dump's ledger holds the source of all that its release installed."""
    load(dump, scratch_postgres, embedded_server)
    scratch_postgres.execute("delete from cb_deployments where kind = 'script' or origin <> 'release'")
    scratch_postgres.execute("update cb_deployments set source = '{\"grant_to\": [\"SHOP\"]}' where name = 'options'")
    released = Ledger(scratch_postgres, exists=True)
    fresh = new_oracle()
    deploy_to_oracle(grant_to=["shop"])

    oracle = new_oracle()
    with Target(DSN).connect() as db, db.transaction():
        for unit in released.units("release"):
            code = [f"create {unit.key} as released"]
            for sql in [each.text for each in statements(unit)] if unit.kind == "table" else code:
                db.execute(sql)
        copy = Ledger(db, exists=True)
        for entry in released.entries.values():
            copy.record(entry)
    assert deploy_to_oracle()
    assert shape(oracle) == shape(fresh)

    schema = ExportedSchema(scratch_postgres)
    schema.has(released.units("release"))
    assert schema.run(OPTIONS)[1] == {}
    assert schema.parts() == parts(render(OPTIONS))
    first = "0001_create_tables"  # Release 0.1.0 gave it no checksum.
    assert {row for row in schema.ledger() if row[1] != first} == {row for row in ledger(fresh) if row[1] != first}


def test_an_export_changes_how_ids_are_compared_only_when_told_to_and_asks_for_yes_if_users_exist(exported, release):
    for table in user_ids.TABLES:
        release.write(f"tables/{table}.sql", f"create table {table} (user_id varchar2(255 char));")

    def run(**choices):
        return list(exported.run(OPTIONS, **choices)[1]), user_ids.are_exact(exported.db)

    assert run(exact_user_ids=True) == ([], True)
    exported.db.execute("insert into cb_notes values ('kirk')")
    assert run() == run(exact_user_ids=True) == ([], True)
    assert run(exact_user_ids=False) == (["choose_user_ids"], True)
    assert run(exact_user_ids=False, despite_users=True) == ([], False)
    assert run(exact_user_ids=True) == (["choose_user_ids"], False)
