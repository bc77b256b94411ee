create or replace package body cb_terms as

   -- A piece fits SQL's 4,000 bytes, and its terms fit a varchar2.
   c_piece       constant pls_integer := 990;
   c_stem_length constant pls_integer := 6;
   c_code_length constant pls_integer := 40;
   -- Spelled out, since a range in a regular expression follows NLS_SORT.
   c_letters     constant varchar2(26) := 'abcdefghijklmnopqrstuvwxyz';
   c_digits      constant varchar2(10) := '0123456789';
   c_stop_words  constant varchar2(1000) :=
      ' a about above after again against all am an and any are aren as at be because been before being below between'
      || ' both but by can could d did didn do does doesn doing don down during each few for from further had has have'
      || ' having he her here hers herself him himself his how i if in into is isn it its itself just ll m me more most'
      || ' my myself no nor not now of off on once only or other our ours ourselves out over own re s same she should so'
      || ' some such t than that the their theirs them themselves then there these they this those through to too under'
      || ' until up ve very was wasn we were what when where which while who whom why will with would you your yours'
      || ' yourself ';

   -- What a character is to a term.
   c_in_word constant pls_integer := 1;
   c_paired  constant pls_integer := 2;
   c_joiner  constant pls_integer := 3;
   c_gap     constant pls_integer := 4;

   -- For a character of up to three bytes. ASCII gives those bytes as one number.
   function code_point(p_character in varchar2) return pls_integer is
      l_bytes constant pls_integer := ascii(p_character);
   begin
      return case lengthb(p_character)
         when 1 then l_bytes
         when 2 then mod(trunc(l_bytes / 256), 32) * 64 + mod(l_bytes, 64)
         else mod(trunc(l_bytes / 65536), 16) * 4096 + mod(trunc(l_bytes / 256), 64) * 64 + mod(l_bytes, 64)
      end;
   end code_point;

   function kind_of(p_character in varchar2) return pls_integer is
      l_code pls_integer;
   begin
      if ltrim(p_character, c_letters || c_digits) is null then
         return c_in_word;
      elsif ltrim(p_character, '-.,' || unistr('\2010\2011\2013')) is null then
         return c_joiner;
      elsif lengthb(p_character) = 1 and ascii(p_character) < 128 then
         return c_gap;
      elsif lengthb(p_character) > 3 then
         return case when regexp_like(p_character, '[[:alpha:]]') then c_paired else c_gap end;
      end if;

      l_code := code_point(p_character);
      if l_code between to_number('3400', 'XXXX') and to_number('9FFF', 'XXXX') -- Han
         or l_code between to_number('3041', 'XXXX') and to_number('30FA', 'XXXX') -- Kana
         or l_code between to_number('30FC', 'XXXX') and to_number('30FE', 'XXXX')
         or l_code between to_number('FF66', 'XXXX') and to_number('FF9F', 'XXXX')
         or l_code between to_number('AC00', 'XXXX') and to_number('D7A3', 'XXXX') -- Hangul, whose particles join words
         or l_code between to_number('0E01', 'XXXX') and to_number('0ECD', 'XXXX') -- Thai and Lao
      then
         return c_paired;
      elsif l_code < to_number('00C0', 'XXXX')
         or l_code between to_number('2000', 'XXXX') and to_number('3040', 'XXXX') -- Punctuation and symbols
         or (l_code >= to_number('FE00', 'XXXX') and not regexp_like(p_character, '[[:alpha:]]'))
         or regexp_like(p_character, '[[:punct:][:space:]]')
      then
         return c_gap;
      end if;
      -- What is left takes in the combining marks, which [:alpha:] does not.
      return c_in_word;
   end kind_of;

   function has_digit(p_word in varchar2) return boolean is
   begin
      return regexp_like(p_word, '[[:digit:]]');
   end has_digit;

   -- The word's term and a space; NULL for a stop word.
   function term_of(p_word in varchar2) return varchar2 is
      l_rest varchar2(4000);
   begin
      if p_word is null or instr(c_stop_words, ' ' || p_word || ' ') > 0 then
         return null;
      elsif ltrim(p_word, c_letters) is not null and has_digit(p_word) then
         return substr(p_word, 1, c_code_length) || ' ';
      elsif length(p_word) <= 3 or p_word like '%ss' then
         return substr(p_word, 1, c_stem_length) || ' ';
      end if;
      -- Three letters always stay.
      l_rest := regexp_replace(substr(p_word, 4), '[eiy]?(ings|ing|ed|es|e|s)?$', null, 1, 1, 'c');
      -- A doubled last consonant counts once, since an ending may have doubled it, as in "shipping".
      if instr('bdglmnprt', substr(l_rest, -1)) > 0 and substr(l_rest, -1) = substr(p_word, length(l_rest) + 2, 1) then
         l_rest := substr(l_rest, 1, length(l_rest) - 1);
      end if;
      return substr(substr(p_word, 1, 3) || l_rest, 1, c_stem_length) || ' ';
   end term_of;

   function pairs_of(p_run in varchar2) return varchar2 is
      l_pairs varchar2(32767);
   begin
      for i in 1 .. greatest(length(p_run) - 1, 1) loop
         l_pairs := l_pairs || substr(p_run, i, 2) || ' ';
      end loop;
      return l_pairs;
   end pairs_of;

   -- Chinese and Japanese keyboards give ASCII's characters in a wide form.
   function narrowed(p_character in varchar2) return varchar2 is
      l_code pls_integer;
   begin
      if lengthb(p_character) = 3 then
         l_code := code_point(p_character) - to_number('FEE0', 'XXXX');
      end if;
      return case when l_code between 33 and 126 then chr(l_code) else p_character end;
   end narrowed;

   -- The terms of what stands between two spaces, each followed by a space.
   function terms_of_token(p_token in varchar2) return varchar2 is
      l_terms     varchar2(32767);
      l_character varchar2(4 char);
      l_kind      pls_integer;
      l_run_kind  pls_integer := c_gap;
      l_run       varchar2(4000);
      -- The words so far that only joiners have parted.
      l_code      varchar2(4000);
      l_parts     pls_integer := 0;
   begin
      for i in 1 .. length(p_token) + 1 loop
         l_character := narrowed(coalesce(substr(p_token, i, 1), ' '));
         l_kind := kind_of(l_character);
         if l_kind <> l_run_kind then
            if l_run_kind = c_paired then
               l_terms := l_terms || pairs_of(l_run);
            elsif l_run_kind = c_in_word then
               l_terms := l_terms || term_of(l_run);
               l_code := l_code || l_run;
               l_parts := l_parts + 1;
            end if;
            if l_kind in (c_paired, c_gap) then
               if l_parts > 1 and has_digit(l_code) then
                  l_terms := l_terms || term_of(l_code);
               end if;
               l_code := null;
               l_parts := 0;
            end if;
            l_run_kind := l_kind;
            l_run := null;
         end if;
         l_run := l_run || l_character;
      end loop;
      return l_terms;
   end terms_of_token;

   -- The text has no quote, backslash or control character, so nothing in it needs an escape.
   function as_array(p_spaced in clob) return clob is
   begin
      return to_clob('["') || replace(p_spaced, ' ', '","') || '"]';
   end as_array;

   function terms_of_piece(p_piece in varchar2) return varchar2 is
      l_tokens constant clob := as_array(regexp_replace(
         replace(lower(p_piece), unistr('\00AD')), '[[:space:][:cntrl:]"\()?!:;*|]+', ' '
      ));
      l_terms  varchar2(32767);
   begin
      for l_row in (
         select rtrim(j.token, '.,') as token
           from json_table(l_tokens, '$[*]' columns (token varchar2(4000) path '$')) j
      ) loop
         -- Most tokens are plain words, which need no look at each character.
         if ltrim(l_row.token, c_letters || c_digits) is null then
            l_terms := l_terms || term_of(l_row.token);
         else
            l_terms := l_terms || terms_of_token(l_row.token);
         end if;
      end loop;
      return l_terms;
   end terms_of_piece;

   function of_text(p_text in clob) return clob is
      l_length constant pls_integer := length(p_text);
      l_offset pls_integer := 1;
      l_piece  varchar2(4000);
      l_terms  clob;
   begin
      -- Offsets are in a CLOB's characters, of which an emoji takes two.
      while l_offset <= l_length loop
         l_piece := dbms_lob.substr(p_text, c_piece, l_offset);
         if l_offset + c_piece <= l_length then
            l_piece := coalesce(substr(l_piece, 1, instr(translate(l_piece, chr(10), ' '), ' ', -1)), l_piece);
         end if;
         l_terms := l_terms || terms_of_piece(l_piece);
         l_offset := l_offset + length(to_clob(l_piece));
      end loop;
      if coalesce(length(l_terms), 0) = 0 then
         return '[]';
      end if;
      return as_array(rtrim(l_terms));
   end of_text;

   function of_names(p_text in varchar2) return clob is
      l_names    varchar2(32767);
      l_word     varchar2(32767);
      l_judged   varchar2(32767);
      l_is_first boolean := true;
   begin
      -- Most questions have no capital but those that begin their sentences.
      if not regexp_like(
         regexp_replace(p_text, '(^|[.?!:][[:space:]])[[:upper:]]', null, 1, 0, 'c'), '[[:upper:]]', 'c'
      ) then
         return '[]';
      end if;
      for i in 1 .. 100 loop
         l_word := regexp_substr(p_text, '[^[:space:]]+', 1, i);
         exit when l_word is null;
         l_judged := case when l_is_first then regexp_replace(l_word, '^[^[:alpha:]]*.') else l_word end;
         if regexp_like(l_judged, '[[:upper:]]', 'c') then
            l_names := l_names || ' ' || l_word;
         end if;
         l_is_first := substr(l_word, -1) in ('.', '?', '!', ':');
      end loop;
      return of_text(l_names);
   end of_names;

end cb_terms;
/
