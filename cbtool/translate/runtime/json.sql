-- jsonb cannot hold \u0000 or half a surrogate pair, so these become U+FFFD. Text that is not JSON gives NULL.
create or replace function plsql.json_or_null(p_text text) returns jsonb language plpgsql immutable strict as $$
begin
   return p_text::jsonb;
exception when data_exception then
   -- With the escaped backslashes out of the way, each one that is left starts an escape, and two can mark a sound pair.
   p_text := replace(p_text, '\\', '\u005c');
   p_text := regexp_replace(p_text, '\\u([dD][89abAB]..)\\u([dD][c-fC-F]..)', '\\\\\1\\\\\2', 'g');
   p_text := replace(regexp_replace(p_text, '\\u(?:0000|[dD][89a-fA-F][0-9a-fA-F]{2})', '\\ufffd', 'g'), '\\', '\u');
   return case when pg_input_is_valid(p_text, 'jsonb') then p_text::jsonb end;
end $$;

create or replace function plsql.parse_json(p_text text, p_kind text default null) returns jsonb
language plpgsql immutable as $$
declare
   l_json constant jsonb := plsql.json_or_null(p_text);
begin
   if l_json is null then
      perform plsql.raise_error(40441, 'JSON syntax error');
   elsif jsonb_typeof(l_json) <> p_kind then
      perform plsql.raise_error(40587, 'invalid JSON type');
   end if;
   return l_json;
end $$;

-- Without the blanks that jsonb prints. json_strip_nulls drops them, so meanwhile a number stands in for null.
create or replace function plsql.json_text(p_json jsonb) returns text language plpgsql immutable strict as $$
declare
   l_text constant text := p_json::text;
   l_null text := '-0e-0';
begin
   if strpos(l_text, ': null') = 0 then
      return json_strip_nulls(l_text::json)::text;
   end if;
   while strpos(l_text, l_null) > 0 loop
      l_null := l_null || repeat('0', length(l_null));
   end loop;
   l_null := l_null || '1';
   return replace(json_strip_nulls(replace(l_text, ': null', ': ' || l_null)::json)::text, l_null, 'null');
end $$;

create or replace function plsql.treat_json(p_json jsonb, p_kind text) returns jsonb
language plpgsql immutable strict as $$
begin
   if jsonb_typeof(p_json) <> p_kind then
      perform plsql.value_error('cannot assign supertype instance to subtype');
   end if;
   return p_json;
end $$;

create or replace function plsql.json_if(p_json jsonb, p_kind text) returns jsonb language plpgsql immutable strict as $$
begin
   return case when jsonb_typeof(p_json) = p_kind then p_json end;
end $$;

create or replace function plsql.json_string(p_json jsonb) returns text language plpgsql immutable strict as $$
begin
   return case when jsonb_typeof(p_json) not in ('object', 'array') then nullif(p_json #>> '{}', '') end;
end $$;

create or replace function plsql.json_number(p_json jsonb) returns numeric language plpgsql immutable strict as $$
begin
   return case jsonb_typeof(p_json) when 'number' then p_json::numeric
                                    when 'string' then plsql.number_or_null(p_json #>> '{}') end;
end $$;

create or replace function plsql.json_boolean(p_json jsonb) returns boolean language sql immutable as $$
   select case p_json when 'true' then true when '"true"' then true when 'false' then false when '"false"' then false end
$$;

create or replace function plsql.json_timestamp(p_json jsonb) returns timestamptz
language plpgsql stable strict as $$
declare
   l_text constant text := p_json #>> '{}';
begin
   return case when l_text ~ '^\d{4}-\d\d-\d\d' and pg_input_is_valid(l_text, 'timestamptz') then l_text::timestamptz end;
end $$;

create or replace function plsql.json_size(p_json jsonb) returns numeric language plpgsql immutable strict as $$
begin
   return case jsonb_typeof(p_json) when 'array' then jsonb_array_length(p_json)
      when 'object' then jsonb_array_length(jsonb_path_query_array(p_json, 'strict $.*')) else 1 end;
end $$;

-- A list with the elements that a loop has added to it, or an object with the members. Of a key, the last one counts.
create or replace function plsql.joined(p_json jsonb, p_more jsonb[]) returns jsonb language plpgsql stable as $$
declare
   l_piece jsonb;
begin
   if p_more is null then
      return p_json;
   elsif jsonb_typeof(p_json) = 'array' then
      return p_json || to_jsonb(p_more);
   elsif cardinality(p_more) <= 10 then  -- For so few, a query costs more than the copies do.
      foreach l_piece in array p_more loop
         p_json := p_json || l_piece;
      end loop;
      return p_json;
   end if;
   return p_json || (select coalesce(jsonb_object_agg(m.key, m.value order by p.n), '{}')
                       from unnest(p_more) with ordinality as p (piece, n), jsonb_each(p.piece) as m);
end $$;

-- A position before the first finds nothing, where jsonb would count from the end.
create or replace function plsql.json_position(p_position numeric) returns integer language sql immutable as $$
   select case when p_position < 0 then 2147483647 else p_position::integer end
$$;

create or replace function plsql.rename_key(p_json jsonb, p_old text, p_new text) returns jsonb
language plpgsql immutable as $$
begin
   return case when p_json ? p_old then (p_json - p_old) || jsonb_build_object(p_new, p_json -> p_old) else p_json end;
end $$;

create or replace function plsql.json_keys(p_json jsonb) returns plsql."list of text"[] language sql immutable strict as $$
   select array(select (n, nullif(name, ''))::plsql."list of text" from jsonb_object_keys(p_json) with ordinality as m (name, n))
$$;

-- What json_value makes of a path's matches: the only one, and of text only what fits.
create or replace function plsql.json_match(p_json jsonb, p_path jsonpath) returns jsonb
language plpgsql immutable strict as $$
declare
   l_matches constant jsonb := jsonb_path_query_array(p_json, p_path, silent => true);
begin
   return case when jsonb_array_length(l_matches) = 1 then l_matches -> 0 end;
end $$;

create or replace function plsql.if_fits(p_text text, p_bytes integer, p_chars integer) returns text
language plpgsql immutable strict as $$
begin
   return case when octet_length(p_text) <= p_bytes and length(p_text) <= p_chars then p_text end;
end $$;
