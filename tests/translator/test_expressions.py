"""Expressions and built-in functions give what Oracle documents."""

import pytest

pytestmark = pytest.mark.embedded_only

VALUES = {
    # '' is NULL, and || passes over NULL.
    "'a' || null || 'b'": "ab",
    "null || ''": None,
    "nvl('', 'none')": "none",
    "length('')": None,
    "trim('  ')": None,
    "replace('aa', 'a')": None,
    "replace('aa', null, 'b')": "aa",
    "length(empty_clob())": "0",
    "dbms_lob.getlength(empty_clob() || to_clob(null))": "0",
    # Numbers.
    "1 / 2": ".5",
    "-1 / 4": "-.25",
    "1 / 3": "." + "3" * 40,
    "1.50 * 2": "3",
    "'7' + 1": "8",
    "2 ** 10": "1024",
    "mod(-7, 3) || mod(7, 0)": "-17",
    "round(2.5) || round(-2.5) || round(1234.567, -2) || trunc(1.99, 1)": "3-312001.9",
    "ceil(1.2) || floor(-1.2) || abs(-3) || sign(-9)": "2-23-1",
    "greatest(1, null, 3)": None,
    "greatest(1, 2.5) || least('b', 'a')": "2.5a",
    "to_char(1234.5, 'FM999G990D00')": "1,234.50",
    "to_char(-1234.5, 'FM$9,990.00') || to_char(5, '$990')": "-$1,234.50   $5",
    "to_char(5, '000')": " 005",
    "to_number('0fF', 'XXX')": "255",
    "to_number('x' default 7 on conversion error)": "7",
    "cast(2.5 as integer)": "3",
    "to_number(0.5d * 3)": "1.5",
    "to_number(power(0.5d, 5000))": "0",
    "sqrt(2.25) || '/' || round(exp(1), 4)": "1.5/2.7183",
    # Text.
    "concat('a', null) || concat(1, 'b') || rawtohex(hextoraw('0aff'))": "a1b0AFF",
    "substr('abcdef', 0, 2) || substr('abcdef', -2) || substr('abcdef', 3, 1.9)": "abefc",
    "substr('abé', -1) || substr('abcdef', 5) || substr('abcdef', 2, 2)": "éefbc",
    "substr('abc', 4) || substr(null, -1)": None,
    "substr('abc', -4)": None,
    "substr('abc', 2, 0)": None,
    "substr('abc', 2, null)": None,
    "substrb('aéb', 1, 2) || '|' || substrb('aéb', 3) || '|' || substrb('aéb', -3, 2)": "a | b|é",
    "lengthb('aé€')": "6",
    "instr('abcabc', 'b') || instr('abcabc', 'b', 1, 2) || instr('abcabc', 'b', 3) || instr('abc', 'x')": "2550",
    "instr('abcabc', 'bc', -1) || instr('abcabc', 'bc', -2) || instr('abcabc', 'bc', -3)": "552",
    "instr('abcabc', 'b', -1, 2) || instr('abc', 'a', -9)": "20",
    "lpad('7', 3, '0') || rpad('abcd', 2) || ltrim('xxa', 'x') || rtrim('a  ')": "007abaa",
    "trim(leading '0' from '0070') || translate('a-b', 'x-', 'x')": "70ab",
    "upper('é') || initcap('ana maria')": "ÉAna Maria",
    "chr(50089) || ascii('é') || unistr('\\00e9')": "é50089é",
    "q'[it's]' || 'a\\b\n$plsql$'": "it'sa\\b\n$plsql$",
    "dbms_lob.substr('abcdef', 2, 3)": "cd",
    "length(dbms_lob.substr(rpad(to_clob('x'), 9000, 'x'), 9000))": "8191",
    "case 2 when 1 then 'one' when 2 then 'two' end || case when 1 = 2 then 'x' end": "two",
    "nullif('a', 'a') || coalesce(null, '', 'c')": "c",
    # Regular expressions.
    "regexp_replace('a1b22', '\\d+', '#')": "a#b#",
    "regexp_replace('a1b22', '([a-z])(\\d+)', '\\2\\1', 1, 2)": "a122b",
    "regexp_replace('a\\d', '[\\d]')": "a",
    "regexp_substr('a, b, c', '[^, ]+', 1, 2)": "b",
    "regexp_substr('k=v', '(\\w)=(\\w)', 1, 1, null, 2)": "v",
    "regexp_substr('a' || chr(10) || 'b', '.+')": "a",
    "regexp_substr('a' || chr(10) || 'b', '.+', 1, 1, 'n')": "a\nb",
    "regexp_substr('a' || chr(10) || 'b', '[^x]+')": "a\nb",
    "regexp_substr('a' || chr(10) || 'b', '^b', 1, 1, 'm')": "b",
    "regexp_substr('<a><b>', '<.+?>')": "<a>",
    "regexp_substr('x]é.1', '[][:alpha:].]+')": "x]é.",
    "regexp_instr('é b b', 'b', 1, 2) || regexp_instr('ab', 'a', 2) || regexp_instr(unistr('\\FFFFb'), 'b')": "502",
    "regexp_substr('ab', 'c') || regexp_substr('a1b2', '([a-z])[0-9]', 2)": "b2",
    "regexp_count('aAa', 'a', 1, 'i') || regexp_instr('abc', 'b', 1, 1, 1)": "33",
    "utl_raw.cast_to_varchar2(utl_encode.base64_encode(hextoraw('00FF')))": "AP8=",
    "rawtohex(utl_encode.base64_decode(utl_raw.cast_to_raw('AP8=')))": "00FF",
    # Dates.
    "to_char(from_tz(timestamp '2024-03-05 01:00:00', 'UTC') at time zone 'UTC', 'HH24 TZH:TZM')": "01 +00:00",
    "to_char(date '2024-01-31' + 1.5, 'yyyy-mm-dd hh24:mi')": "2024-02-01 12:00",
    "date '2024-03-01' - date '2024-02-28'": "2",
    "to_char(date '2024-03-05', 'fmDay, DD Month YYYY')": "Tuesday, 5 March 2024",
    "to_char(timestamp '2024-03-05 01:02:03.456', 'YYYY-MM-DD\"T\"HH24:MI:SS.FF3\"Z\"')": "2024-03-05T01:02:03.456Z",
    "to_char(sys_extract_utc(timestamp '2024-03-05 01:00:00 +02:00'), 'DD HH24')": "04 23",
    "to_char(trunc(to_date('2024-03-05 10', 'YYYY-MM-DD HH24'), 'MM'), 'MM-DD HH24')": "03-01 00",
    "to_char(add_months(date '2024-02-29', 1), 'MM-DD')": "03-31",
    "to_char(timestamp '2024-01-01 00:00:00' + interval '90' minute, 'HH24:MI')": "01:30",
    "extract(day from numtodsinterval(50, 'hour')) || extract(hour from numtodsinterval(50, 'hour'))": "22",
    "to_char(last_day(to_date('2024-02-03 10', 'YYYY-MM-DD HH24')), 'MM-DD HH24')": "02-29 10",
    "to_char(to_timestamp('2024-03-05 01:02:03.45', 'YYYY-MM-DD HH24:MI:SS.FF2'), 'DD SS.FF3')": "05 03.450",
    "to_char(sys_extract_utc(to_timestamp_tz('2024-03-05 01 +02:00', 'YYYY-MM-DD HH24 TZH:TZM')), 'DD HH24')": "04 23",
    "months_between(date '2024-03-31', date '2024-02-29')": "1",
    "round(months_between(date '1995-02-02', date '1995-01-01'), 8)": "1.03225806",
    "to_char(to_date('1-1-50', 'DD-MM-RR'), 'YYYY ') || to_char(to_date('1-1-49', 'DD-MM-RR'), 'YYYY')": "1950 2049",
    "to_char(to_date('1-1-81', 'DD-MM-YY'), 'YYYY ') || to_char(to_date('1-1-2055', 'DD-MM-RR'), 'YYYY')": "2081 2055",
    "v('APP_USER') || sys_context('APEX$SESSION', 'APP_USER')": None,
    "'on ' || date '2024-03-05'": "on 05-MAR-24",
    "round(to_number(vector_distance(to_vector('[1,0]'), to_vector('[0,2]'), cosine)), 3)": "1",
}

CONDITIONS = {
    "'' is null": True,
    "'' = ''": None,
    "empty_clob() is null": False,
    "'a_b' like 'a\\_b'": False,
    "'a_b' like 'a\\_b' escape '\\'": True,
    "'10' > 9": True,
    "2 not in (1, null)": None,
    "2 between 1 and 2 and 1 ^= 2": True,
    "1d / 0 > 1e100": True,
    "1d / greatest(0d, -1d) > 1e100 and 1d / nullif(0d, 1d) > 1e100 and 1d / greatest(0d, 2d) = 0.5d": True,
    "regexp_like('A', '^a$', 'i') and not regexp_like('A', 'a')": True,
    "regexp_like(null, 'a')": None,
    "dbms_random.value(2, 3) between 2 and 3": True,
    "dbms_lob.compare(to_clob('a'), to_clob('a')) = 0": True,
    "abs(current_date - sysdate) < 1 and current_timestamp > systimestamp - interval '1' hour": True,
    "'{' is not json": True,
}

ERRORS = {
    "declare n number := 1 / 0; begin null; end;": -1476,
    "declare n number := 'x'; begin null; end;": -6502,
    "declare n number; begin select to_number(dummy) into n from dual; end;": -1722,
    "declare n number(2) := 99.5; begin null; end;": -6502,
    "declare v varchar2(3) := 'abcd'; begin null; end;": -6502,
    "declare v varchar2(3) := 'éé'; begin null; end;": -6502,
    "declare v varchar2(3 char) := 'ééé'; begin null; end;": 0,
    "declare v varchar2(3 char) := 'abc'; begin v := v || ' '; end;": -6502,
    "declare v varchar2(3); begin select 'abcd' into v from dual; end;": -6502,
    "declare v varchar2(20000) := rpad('x', 20000); c clob; begin c := v || v; end;": -6502,
    "declare v varchar2(20000) := rpad('x', 20000); c clob; begin c := to_clob(v) || v; end;": 0,
    "declare v varchar2(3000) := rpad('x', 3000); c clob; begin select v || v into c from dual; end;": -1489,
    "declare c char := 'ab'; begin null; end;": -6502,
    "declare n pls_integer := 2147483647; begin n := n + 1; end;": -1426,
    "declare d date := to_date('2024-02-03 soon', 'YYYY-MM-DD'); begin null; end;": -1830,
    "declare d date := to_date('2024', 'YYYY-MM-DD'); begin null; end;": -1840,
    "case 1 when 2 then null; end case;": -6592,
    "raise_application_error(-1, 'x');": -21000,
}


@pytest.mark.parametrize("expression", VALUES)
def test_an_expression_has_oracles_value(plsql, expression):
    assert plsql.value(expression) == VALUES[expression]


@pytest.mark.parametrize("condition", CONDITIONS)
def test_a_condition_has_oracles_truth(plsql, condition):
    assert plsql.holds(condition) is CONDITIONS[condition]


@pytest.mark.parametrize("code", ERRORS)
def test_code_raises_oracles_error(plsql, code):
    assert plsql.error(code) == ERRORS[code]


def test_the_clock_moves_within_a_transaction(plsql):
    code = "for i in 1 .. 1000000 loop exit when systimestamp > l_start; end loop; return systimestamp > l_start;"
    assert plsql.run(code, "l_start timestamp with time zone := systimestamp;", returns="boolean")


def test_sysdate_has_whole_seconds(plsql):
    assert plsql.value("to_char(cast(sysdate as timestamp), 'FF6')") == "000000"


def test_a_condition_stops_as_soon_as_it_is_known(plsql):
    assert plsql.holds("o is not null and o.has('a')", "o json_object_t;") is False
