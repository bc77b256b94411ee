create or replace package body cb_json as

   c_string_bytes constant pls_integer := 1000;
   c_depth        constant pls_integer := 50;
   -- An exponent of 400 or more, and 500 digits in a row. What stands before the number keeps base64 from matching.
   c_exponent     constant varchar2(90) := '(^|[,:[:space:][])[-+]?[0-9.]+[eE][-+]?0*([4-9][0-9]{2}|[1-9][0-9]{3})';
   c_digits       constant varchar2(60) := '[0-9]{250}[0-9]{250}';

   function element_of(p_object in json_object_t, p_key in varchar2) return json_element_t is
   begin
      if p_object is null then
         return null;
      end if;
      return p_object.get(p_key);
   end element_of;

   function without_strings(p_text in clob) return clob is
   begin
      return regexp_replace(replace(replace(p_text, '\\'), '\"'), '"[^"]*"');
   end without_strings;

   -- These three look at the whole text first, which settles nearly every case at little cost.
   function has_exponent(p_text in clob) return boolean is
   begin
      return case when regexp_like(p_text, c_exponent) then regexp_like(without_strings(p_text), c_exponent) else false end;
   end has_exponent;

   function has_digits(p_text in clob) return boolean is
   begin
      return case when regexp_like(p_text, c_digits) then regexp_like(without_strings(p_text), c_digits) else false end;
   end has_digits;

   function is_deeper(p_text in clob, p_depth in pls_integer) return boolean is
      l_brackets clob;
   begin
      if coalesce(regexp_instr(p_text, '[{[]', 1, p_depth + 1), 0) = 0 then
         return false;
      end if;
      l_brackets := replace(replace(regexp_replace(without_strings(p_text), '[^]{}[]+'), '{', '['), '}', ']');
      -- Each pass takes away the innermost level.
      for i in 1 .. p_depth loop
         l_brackets := replace(l_brackets, '[]');
         exit when coalesce(length(l_brackets), 0) = 0;
      end loop;
      return coalesce(instr(l_brackets, '[]') > 0, false);
   end is_deeper;

   function excess(p_text in clob) return varchar2 is
   begin
      if is_deeper(p_text, c_depth) then
         return 'is nested more than ' || c_depth || ' levels deep';
      elsif has_exponent(p_text) or (length(p_text) >= 500 and has_digits(p_text)) then
         return 'holds a number with too many digits, or too large an exponent';
      end if;
      return null;
   end excess;

   function parse_object(p_text in clob) return json_object_t is
   begin
      if coalesce(length(p_text), 0) = 0 or is_deeper(p_text, 2 * c_depth) or has_exponent(p_text) then
         return null;
      end if;
      return json_object_t.parse(p_text);
   exception
      -- Oracle has a different error for each way in which text can fail to be an object.
      when others then
         return null;
   end parse_object;

   function is_strict(p_text in clob) return boolean is
      l_count number;
   begin
      select count(*) into l_count from dual where p_text is json (strict);
      return l_count = 1;
   end is_strict;

   function parse_array(p_text in clob) return json_array_t is
   begin
      if coalesce(length(p_text), 0) = 0 then
         return json_array_t();
      end if;
      return json_array_t.parse(p_text);
   end parse_array;

   function text_of(p_object in json_object_t, p_key in varchar2) return clob is
      l_value constant json_element_t := element_of(p_object, p_key);
   begin
      if l_value is not null and l_value.is_string() then
         return p_object.get_clob(p_key);
      end if;
      return null;
   end text_of;

   function string_of(p_object in json_object_t, p_key in varchar2) return varchar2 is
   begin
      return cb_text.head(text_of(p_object, p_key), c_string_bytes);
   end string_of;

   function number_of(p_object in json_object_t, p_key in varchar2) return number is
      l_value constant json_element_t := element_of(p_object, p_key);
   begin
      if l_value is not null and l_value.is_number() then
         return p_object.get_number(p_key);
      end if;
      return null;
   end number_of;

   function is_true(p_object in json_object_t, p_key in varchar2) return boolean is
      l_value constant json_element_t := element_of(p_object, p_key);
   begin
      return l_value is not null and l_value.is_true();
   end is_true;

   function object_of(p_object in json_object_t, p_key in varchar2) return json_object_t is
      l_value constant json_element_t := element_of(p_object, p_key);
   begin
      if l_value is not null and l_value.is_object() then
         return treat(l_value as json_object_t);
      end if;
      return json_object_t();
   end object_of;

   function array_of(p_object in json_object_t, p_key in varchar2) return json_array_t is
      l_value constant json_element_t := element_of(p_object, p_key);
   begin
      if l_value is not null and l_value.is_array() then
         return treat(l_value as json_array_t);
      end if;
      return json_array_t();
   end array_of;

   function object_at(p_array in json_array_t, p_index in pls_integer) return json_object_t is
      l_value json_element_t;
   begin
      if p_array is not null and p_index between 0 and p_array.get_size() - 1 then
         l_value := p_array.get(p_index);
         if l_value.is_object() then
            return treat(l_value as json_object_t);
         end if;
      end if;
      return json_object_t();
   end object_at;

   procedure put_text(p_object in out nocopy json_object_t, p_key in varchar2, p_text in clob) is
   begin
      if length(p_text) > 0 then
         p_object.put(p_key, p_text);
      else
         p_object.put_null(p_key);
      end if;
   end put_text;

   function boxed(p_value in json_element_t) return json_array_t is
      l_box json_array_t := json_array_t();
   begin
      l_box.append(p_value);
      return l_box;
   end boxed;

   function listed(p_object in json_object_t, p_key in varchar2) return json_array_t is
   begin
      if p_object is not null and p_object.has(p_key) and not p_object.get(p_key).is_array() then
         return boxed(p_object.get(p_key));
      end if;
      return array_of(p_object, p_key);
   end listed;

   function lists(p_object in json_object_t, p_key in varchar2, p_word in varchar2) return boolean is
      l_words constant json_array_t := listed(p_object, p_key);
   begin
      for i in 0 .. l_words.get_size() - 1 loop
         if l_words.get_string(i) = p_word then
            return true;
         end if;
      end loop;
      return false;
   end lists;

   function same_members(p_one in json_object_t, p_other in json_object_t) return boolean is
      l_keys json_key_list;
   begin
      if p_one.get_size() > 0 then
         l_keys := p_one.get_keys();
         for i in 1 .. l_keys.count loop
            if not p_other.has(l_keys(i)) or not same(p_one.get(l_keys(i)), p_other.get(l_keys(i))) then
               return false;
            end if;
         end loop;
      end if;
      return p_one.get_size() = p_other.get_size();
   end same_members;

   function same_items(p_one in json_array_t, p_other in json_array_t) return boolean is
   begin
      for i in 0 .. least(p_one.get_size(), p_other.get_size()) - 1 loop
         if not same(p_one.get(i), p_other.get(i)) then
            return false;
         end if;
      end loop;
      return p_one.get_size() = p_other.get_size();
   end same_items;

   function same(p_one in json_element_t, p_other in json_element_t) return boolean is
   begin
      if p_one.is_object() and p_other.is_object() then
         return same_members(treat(p_one as json_object_t), treat(p_other as json_object_t));
      elsif p_one.is_array() and p_other.is_array() then
         return same_items(treat(p_one as json_array_t), treat(p_other as json_array_t));
      elsif p_one.is_number() and p_other.is_number() then
         return p_one.to_number() = p_other.to_number();
      end if;
      return not cb_text.differs(boxed(p_one).to_clob(), boxed(p_other).to_clob());
   end same;

   function merged(p_base in json_object_t, p_extra in json_object_t) return json_object_t is
      l_result json_object_t;
      l_keys   json_key_list;
      l_value  json_element_t;
   begin
      if p_extra is null or p_extra.get_size() = 0 then
         return p_base;
      end if;
      l_result := p_base.clone();
      l_keys := p_extra.get_keys();
      for i in 1 .. l_keys.count loop
         l_value := p_extra.get(l_keys(i));
         if l_value.is_null() then
            l_result.remove(l_keys(i));
         elsif l_value.is_object() then
            l_result.put(l_keys(i), merged(object_of(p_base, l_keys(i)), treat(l_value as json_object_t)));
         else
            l_result.put(l_keys(i), l_value);
         end if;
      end loop;
      return l_result;
   end merged;

end cb_json;
/
