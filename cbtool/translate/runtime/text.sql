-- A value on its way into a VARCHAR2 of so many bytes, and perhaps of so many characters.
create or replace function plsql.fit(p_text text, p_bytes integer, p_chars integer default null) returns text
language plpgsql immutable as $$
begin
   if octet_length(p_text) > p_bytes or (octet_length(p_text) > p_chars and length(p_text) > p_chars) then
      return plsql.value_error('character string buffer too small');
   end if;
   return nullif(p_text, '');
end $$;

-- A VARCHAR2 that a SQL statement or a JSON method makes.
create or replace function plsql.within(p_text text, p_bytes integer, p_code integer) returns text
language plpgsql immutable as $$
begin
   if octet_length(p_text) > p_bytes then
      return plsql.raise_error(p_code, format('the result is too long (maximum: %s bytes)', p_bytes));
   end if;
   return nullif(p_text, '');
end $$;

-- A value on its way into a CHAR.
create or replace function plsql.padded(p_text text, p_length integer, p_in_chars boolean) returns text
language plpgsql immutable strict as $$
begin
   return p_text || repeat(' ', p_length - case when p_in_chars then length(p_text) else octet_length(p_text) end);
end $$;

create or replace function plsql.one_character(p_text text) returns text language plpgsql immutable as $$
begin
   if length(p_text) > 1 then
      perform plsql.raise_error(30001, 'trim set should have only one character');
   end if;
   return p_text;
end $$;

create or replace function plsql.hextoraw(p_text text) returns bytea language plpgsql immutable strict as $$
begin
   if p_text !~ '^[0-9A-Fa-f]*$' then
      perform plsql.value_error('hex to raw conversion error');
   end if;
   return decode(repeat('0', length(p_text) % 2) || p_text, 'hex');
end $$;

-- For CLOBs, where the empty one is not NULL.
create or replace function plsql.concat(a text, b text) returns text language plpgsql immutable as $$
begin
   return coalesce(a || b, a, b);
end $$;

-- A CLOB with the pieces that a loop has added to it.
create or replace function plsql.joined(p_text text, p_more text[]) returns text language sql stable as $$
   select case when p_more is null then p_text else p_text || array_to_string(p_more, '') end
$$;

create or replace function plsql.substr(p_text text, p_from numeric, p_length numeric default 1000000000) returns text
language plpgsql immutable strict as $$
declare
   l_from constant integer := case when p_from <= -1 then length(p_text) + 1 + trunc(greatest(p_from, -1000000000))
                                   else trunc(least(greatest(p_from, 1), 1000000000)) end;
begin
   if l_from < 1 or p_length < 1 then
      return null;
   end if;
   return nullif(substr(p_text, l_from, trunc(least(p_length, 1000000000))::integer), '');
end $$;

-- The bytes of a character that is cut in two become blanks.
create or replace function plsql.substrb(p_text text, p_from numeric, p_length numeric default 1000000000) returns text
language plpgsql immutable strict as $$
declare
   l_bytes constant bytea := convert_to(p_text, 'UTF8');
   l_size  constant integer := length(l_bytes);
   l_start constant integer := case when p_from <= -1 then l_size + trunc(greatest(p_from, -1000000000))
                                    else trunc(least(greatest(p_from, 1), 1000000000)) - 1 end;
   l_stop  constant integer := least(l_start + trunc(greatest(p_length, 0)), l_size);
   l_first integer := l_start;
   l_last  integer := l_stop;
begin
   if l_start < 0 or l_stop <= l_start then
      return null;
   end if;
   while l_first < l_stop and get_byte(l_bytes, l_first) >> 6 = 2 loop
      l_first := l_first + 1;
   end loop;
   while l_last > l_first and l_last < l_size and get_byte(l_bytes, l_last) >> 6 = 2 loop
      l_last := l_last - 1;
   end loop;
   return repeat(' ', l_first - l_start) || convert_from(substr(l_bytes, l_first + 1, l_last - l_first), 'UTF8')
      || repeat(' ', l_stop - l_last);
end $$;

-- In a UTF-8 database one call gives at most 8,191 characters.
create or replace function plsql.lob_substr(p_text text, p_amount numeric default 32767, p_offset numeric default 1)
returns text language sql immutable as $$
   select case when p_amount between 1 and 32767 and p_offset >= 1
               then nullif(substr(p_text, trunc(least(p_offset, 1000000000))::integer,
                                  trunc(least(p_amount, 8191))::integer), '') end
$$;

create or replace function plsql.lob_substr(p_bytes bytea, p_amount numeric, p_offset numeric) returns bytea
language sql immutable as $$
   select case when p_amount between 1 and 32767 and p_offset >= 1
               then nullif(substr(p_bytes, trunc(p_offset)::integer, trunc(p_amount)::integer), '') end
$$;

create or replace function plsql.lob_compare(a anyelement, b anyelement) returns numeric language sql immutable as $$
   select case when a = b then 0 when a < b then -1 when a > b then 1 end
$$;

-- In lines of 64 characters.
create or replace function plsql.base64(p_bytes bytea) returns bytea language sql immutable as $$
   select string_agg(convert_to(encode(substr(p_bytes, n, 48), 'base64'), 'UTF8'), '\x0d0a' order by n)
     from generate_series(1, length(p_bytes), 48) as n
$$;

create or replace function plsql.instr(p_text text, p_sought text, p_from numeric default 1, p_nth numeric default 1)
returns integer language plpgsql immutable strict as $$
declare
   l_at    integer := trunc(p_from) - 1;
   l_found integer;
begin
   if p_nth < 1 then
      perform plsql.raise_error(1428, format('argument ''%s'' is out of range', p_nth));
   elsif p_from <= -1 then
      l_found := plsql.instr(reverse(p_text), reverse(p_sought), greatest(1 - trunc(p_from) - length(p_sought), 1), p_nth);
      return case l_found when 0 then 0 else length(p_text) - l_found - length(p_sought) + 2 end;
   elsif p_from < 1 then
      return 0;
   end if;
   for l_turn in 1 .. trunc(p_nth) loop
      l_found := strpos(substr(p_text, l_at + 1), p_sought);
      if l_found = 0 then
         return 0;
      end if;
      l_at := l_at + l_found;
   end loop;
   return l_at;
end $$;

create or replace function plsql.lob_instr(p_text text, p_sought text, p_offset numeric, p_nth numeric) returns numeric
language sql immutable as $$
   select case when p_offset >= 1 and p_nth >= 1 then plsql.instr(p_text, p_sought, p_offset, p_nth) end
$$;

-- In a UTF-8 database the number is the character's bytes. PostgreSQL cannot hold NUL, which is U+FFFD throughout.
create or replace function plsql.chr(p_code integer) returns text language sql immutable as $$
   select case when p_code = 0 then chr(65533) when p_code < 128 then chr(p_code)
               else convert_from(decode(to_hex(p_code), 'hex'), 'UTF8') end
$$;

create or replace function plsql.with_seconds(p_moment anyelement, p_format text) returns text language sql stable as $$
   select replace(to_char(p_moment, p_format), chr(1), lpad(to_char(p_moment, 'SSSS'), 5, '0'))
$$;

-- A character of four bytes overflows, as it does in PL/SQL.
create or replace function plsql.ascii(p_text text) returns integer language sql immutable as $$
   select ('x' || lpad(encode(convert_to(left(p_text, 1), 'UTF8'), 'hex'), 8, '0'))::bit(32)::bigint::integer
$$;

-- Oracle's regular expression in PostgreSQL's dialect. For a literal this is worked out once, when planning.
create or replace function plsql.pattern(p_pattern text, p_modifier text default null) returns text
language sql immutable as $$
   select '(?' || case when p_modifier ~ 'i[^c]*$' then 'i' else 'c' end
               || case when p_modifier ~ 'm' then 'w' else 's' end || ')'
       || string_agg(case
             when piece[1] = '.' and coalesce(p_modifier, '') !~ 'n' then '[^\n]'
             when piece[1] ~ '^\s$' and p_modifier ~ 'x' then ''
             when piece[1] = '\z' then '\Z'
             when piece[1] = '\Z' then '(?=\n?\Z)'
             when piece[1] ~ '^\\[[:alpha:]]$' and piece[1] !~ '[dDsSwWA]' then right(piece[1], 1)
             when piece[1] ~ '^\[' then replace(piece[1], '\', '\\')  -- In brackets a backslash is itself.
             else piece[1] end, '' order by n)
     from regexp_matches(p_pattern, '\[\^?\]?(?:\[:[a-z]+:\]|\[(?!:)|[^][])*\]|\\.|.', 'g') with ordinality as m (piece, n)
$$;

-- To PostgreSQL, \& would be the whole match.
create or replace function plsql.regexp_replace(
   p_text text, p_pattern text, p_with text default null, p_from integer default 1, p_nth integer default 0
) returns text language sql immutable as $$
   select nullif(regexp_replace(p_text, coalesce(p_pattern, '(?!)'),
                                coalesce(regexp_replace(p_with, '(\\\\)|(\\)(?=&)', '\1\2\2', 'g'), ''), p_from, p_nth), '')
$$;

-- In a pattern with no group, PostgreSQL takes the whole match for the first.
create or replace function plsql.lacks_group(p_pattern text, p_group integer) returns boolean language sql immutable as $$
   select p_group = 1 and regexp_replace(p_pattern, '\\.|\[\^?\]?[^]]*\]|\(\?', '', 'g') !~ '\('
$$;

-- PostgreSQL's own regexp_instr and regexp_substr find every match before they pick one. regexp_replace stops at the
-- one that is wanted, so these have it mark that one with U+FFFF.
create or replace function plsql.regexp_instr(
   p_text text, p_pattern text, p_from integer, p_nth integer, p_end integer, p_group integer
) returns integer language plpgsql immutable strict as $$
begin
   if p_end = 0 and p_group = 0 and p_nth > 0 and strpos(p_text, chr(65535)) = 0 then
      return strpos(regexp_replace(p_text, p_pattern, chr(65535), p_from, p_nth), chr(65535));
   end if;
   if plsql.lacks_group(p_pattern, p_group) then
      return 0;
   end if;
   return regexp_instr(p_text, p_pattern, p_from, p_nth, p_end, '', p_group);
end $$;

create or replace function plsql.regexp_substr(p_text text, p_pattern text, p_from integer, p_nth integer, p_group integer)
returns text language plpgsql immutable strict as $$
begin
   if p_group = 0 and p_nth > 0 and strpos(p_text, chr(65535)) = 0 then
      p_text := regexp_replace(p_text, p_pattern, chr(65535) || '\&' || chr(65535), p_from, p_nth);
      return nullif(split_part(p_text, chr(65535), 2), '');
   end if;
   if plsql.lacks_group(p_pattern, p_group) then
      return null;
   end if;
   return nullif(regexp_substr(p_text, p_pattern, p_from, p_nth, '', p_group), '');
end $$;
