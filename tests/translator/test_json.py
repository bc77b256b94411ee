"""The JSON object types and the SQL/JSON functions."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from cbtool.errors import DatabaseError

pytestmark = pytest.mark.embedded_only

DOCUMENT = """'{"s":"text","e":"","n":1.50,"t":true,"z":null,"o":{"a":1},"l":[1,"two",{"b":2}]}'"""
OBJECT = f"o json_object_t := json_object_t.parse({DOCUMENT});"
TWO = "o json_object_t := json_object_t(); c json_object_t := json_object_t();"
LONG = "c clob := rpad(to_clob('x'), 40000, 'x'); o json_object_t := json_object_t();"

READS = {
    "o.get_string('s') || o.get_clob('s') || o.get_number('n')": "texttext1.5",
    "o.get_string('e') || o.get_string('z') || o.get_string('o') || o.get_string('missing')": None,
    "o.get_number('s')": None,
    "o.get_object('o').to_string": '{"a":1}',
    "o.get_object('o').stringify": '{"a":1}',
    "o.get_array('l').get_size || o.get_size": "37",
    "o.get_array('l').get_string(1) || o.get_array('l').get_string(-1)": "two",
    "treat(o.get_array('l').get(2) as json_object_t).get_number('b')": "2",
    "o.get_keys().count || o.get_object('o').get_keys()(1)": "7a",
    "case when o.has('z') and o.get('z').is_null and o.get_object('l') is null then 'yes' end": "yes",
    "case when o.get_boolean('t') and o.get('s').is_scalar and not o.has('missing') then 'yes' end": "yes",
    f"json_value({DOCUMENT}, '$.t') || json_value({DOCUMENT}, '$.l[2].b' returning number)": "true2",
    f"json_value({DOCUMENT}, '$.o') || json_value({DOCUMENT}, '$.l[*]') || json_value('{{', '$.a')": None,
    f"json_query({DOCUMENT}, '$.o')": '{"a":1}',
    "json_object('a' value json_array(1, null, 'x'), 'b' value null)": '{"a":[1,"x"],"b":null}',
    "json_object('a' value '[1]' format json, 'b' value null absent on null)": '{"a":[1]}',
}


@pytest.mark.parametrize("expression", READS)
def test_json_is_read_as_on_oracle(plsql, expression):
    assert plsql.value(expression, OBJECT) == READS[expression]


def test_a_document_is_built_child_first(plsql):
    code = """a.append('x'); a.append(0.50); a.append_null; a.append(json_array_t('[1]')); a.put(0, true); a.remove(1);
              o.put('a', a); o.put('b', ''); o.put('c', 1); o.rename_key('c', 'd'); o.remove('d'); return o.to_clob;"""
    built = plsql.run(code, "o json_object_t := json_object_t(); a json_array_t := json_array_t();")
    assert built == '{"a":[true,0.5,null,[1]],"b":null}'


@settings(max_examples=60, deadline=None, database=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.recursive(
        st.none()
        | st.integers()
        | st.lists(st.sampled_from([": null", '"', "\\", "-0e-0", "1", " ", "😀"])).map("".join),
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["a", '": null']), inner),
    )
)
def test_any_document_is_written_without_blanks_and_unchanged(plsql, document):
    text = plsql.db.scalar("select plsql.json_text(plsql.parse_json(:text))", text=json.dumps(document))
    assert json.loads(text) == document
    assert text == json.dumps(json.loads(text), separators=(",", ":"), ensure_ascii=False)


def test_what_postgres_cannot_hold_is_parsed_as_the_replacement_character(plsql):
    text = r"a\u0000 \ud83d \uDE00 \ud83d\ud83d\ude00 \\u0000 \\\u0000"
    assert plsql.value(f"json_array_t.parse('[\"{text}\"]').get_clob(0)") == "a� � � �😀 \\u0000 \\�"


@pytest.mark.parametrize(
    ("code", "number"),
    [
        ("o := json_object_t.parse('{');", -40441),
        ("o := json_object_t.parse('[]');", -40587),
        ("c := o.get_object('missing').get_string('a');", -30625),
        ("o := null; o.put('a', 1);", -30625),
        ("o := treat(json_element_t.parse('1') as json_object_t);", -6502),
        ("o.put('a', c); c := o.get_string('a');", -6502),
        ("o.put('a', c); c := o.to_string;", -40478),
        ("o.put('a', c); c := o.get_clob('a') || o.to_clob;", 0),
        ("c := o.get_keys()(1);", -6533),
    ],
)
def test_json_raises_oracles_error(plsql, code, number):
    assert plsql.error(code, LONG) == number


def test_json_value_gives_null_for_text_that_does_not_fit(plsql):
    code = """o.put('a', c); c := o.to_clob;
              return length(json_value(c, '$.a')) || '/' || length(json_value(c, '$.a' returning clob));"""
    assert plsql.run(code, LONG) == "/40000"


def test_json_table_gives_a_row_for_each_match(plsql):
    query = """select j.* from json_table('[{"id":7,"o":[1]},{"id":"8","name":"b"}]', '$[*]' columns (
                  n for ordinality, id number path '$.id', name varchar2(5), o clob format json path '$.o')) j"""
    assert plsql.rows(query) == [(1, 7, None, "[1]"), (2, 8, "b", None)]


def test_rows_are_gathered_into_an_array_in_order(notes):
    notes.install("insert into notes values (1, 'a'); insert into notes values (2, null);")
    query = "select json_arrayagg(json_object(id, 'text' value text) order by id desc returning clob) j from notes"
    assert notes.rows(query) == [('[{"id":2,"text":null},{"id":1,"text":"a"}]',)]


def test_a_nested_object_must_fit_its_own_type(plsql):
    query = "select length(json_arrayagg(json_object('a' value rpad('x', 4000, 'x') {}) returning clob)) n from dual"
    assert plsql.rows(query.format("returning clob")) == [(4010,)]
    with pytest.raises(DatabaseError, match="40478"):
        plsql.rows(query.format(""))


def test_rows_are_filtered_by_a_path_and_gathered_into_an_object(notes):
    notes.install("""insert into notes values (1, '{"a": 1}'); insert into notes values (2, '{"b": 2}');""")
    query = """select json_objectagg('n' || id value json_serialize(text)) j
                 from notes where json_exists(text, '$.a')"""
    assert notes.rows(query) == [(r'{"n1":"{\"a\":1}"}',)]


def _changing(code):
    return f"create procedure p is {TWO}\nbegin\n{code} end;"


@pytest.mark.parametrize(
    "code",
    [
        "c := o.get_object('c'); c.put('a', 1);",
        "o.get_object('c').put('a', 1);",
        "c := child(o); c.put('a', 1);",
        "c := o; o.put('a', 1);",
        "o.put('c', c); c.put('a', 1);",
        "for i in 1 .. 2 loop c.put('a', i); o.put('c' || i, c); end loop;",
        "if o.has('c') then c := treat(o.get('c') as json_object_t); end if; c.remove('a');",
    ],
)
def test_a_change_through_an_alias_is_refused(plsql, code):
    plsql.install("""create function child(p json_object_t) return json_object_t is
                        e json_element_t := p.get('c'); begin return treat(e as json_object_t); end;""")
    assert plsql.refusal(_changing(code)).startswith("test.sql:3: changing ")


@pytest.mark.parametrize(
    "code",
    [
        "o.put('c', c); c := o.get_object('c').clone; c.put('a', 1);",
        "for i in 1 .. 2 loop c := json_object_t(); c.put('a', i); o.put('c' || i, c); end loop;",
    ],
)
def test_a_value_that_nothing_else_holds_may_be_changed(plsql, code):
    assert plsql.error(code, TWO) == 0
