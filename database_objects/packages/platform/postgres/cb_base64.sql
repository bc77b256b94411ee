-- cb_base64 on the embedded database, which copies a whole value to take a piece from it or to add one.

create or replace function cb_base64.encoded(p_bytes bytea) returns text immutable language sql
return nullif(replace(encode(p_bytes, 'base64'), E'\n', ''), '');

create or replace function cb_base64.decoded(p_text text) returns bytea immutable language plpgsql as $$
begin
   -- decode alone would pass over white space, and take padding in the middle.
   if octet_length(p_text) % 4 <> 0 or p_text !~ '^[0-9A-Za-z+/]*={0,2}$' then
      perform plsql.raise_error(20102, 'The text is not base64 on one line.');
   end if;
   return nullif(decode(p_text, 'base64'), '');
end $$;
