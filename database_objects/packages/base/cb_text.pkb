create or replace package body cb_text as

   -- DBMS_LOB.SUBSTR returns 8,191 characters at most.
   c_piece           constant pls_integer := 8000;
   c_block           constant pls_integer := 100000;
   c_bytes_a_token   constant pls_integer := 3;
   c_cut_mark        constant varchar2(20) := ' [cut short]';

   function any_case(p_word in varchar2) return varchar2 is
      l_pattern varchar2(512);
   begin
      for i in 1 .. length(p_word) loop
         l_pattern := l_pattern || '[' || lower(substr(p_word, i, 1)) || upper(substr(p_word, i, 1)) || ']';
      end loop;
      return l_pattern;
   end any_case;

   function is_blank(p_text in clob) return boolean is
      -- Providers count these as white space too, though [:space:] may not.
      l_spaces constant varchar2(40) := unistr('\001C\001D\001E\001F\0085\00A0\2007\202F\3000');
   begin
      return not coalesce(regexp_like(p_text, '[^[:space:]' || l_spaces || ']'), false);
   end is_blank;

   function differs(p_one in clob, p_other in clob) return boolean is
      l_length constant number := coalesce(length(p_one), 0);
   begin
      return l_length <> coalesce(length(p_other), 0) or (l_length > 0 and p_one <> p_other);
   end differs;

   function head(p_text in clob, p_bytes in pls_integer) return varchar2 is
      l_start constant varchar2(32767) := dbms_lob.substr(p_text, p_bytes, 1);
   begin
      return substrb(l_start, 1, p_bytes);
   end head;

   function shortened(p_text in clob, p_length in number) return clob is
      l_left  number := greatest(trunc(p_length) - length(c_cut_mark), 1);
      l_piece varchar2(32767);
      l_head  clob;
   begin
      if not coalesce(length(p_text) > p_length, false) then
         return p_text;
      end if;
      -- SUBSTR can fail when it cuts a CLOB inside an emoji; DBMS_LOB.SUBSTR stops short of it.
      while l_left > 0 loop
         l_piece := dbms_lob.substr(p_text, least(l_left, c_piece), coalesce(length(l_head), 0) + 1);
         l_head := l_head || l_piece;
         l_left := l_left - c_piece;
      end loop;
      return l_head || c_cut_mark;
   end shortened;

   -- Offsets are in a CLOB's characters, of which an emoji takes two. So a block ends before a letter or a space.
   function block_at(p_text in clob, p_start in pls_integer) return clob is
      l_stop constant pls_integer := regexp_instr(p_text, '[[:alnum:][:space:]]', p_start + c_block);
   begin
      if l_stop > 0 then
         return substr(p_text, p_start, l_stop - p_start);
      end if;
      return substr(p_text, p_start);
   end block_at;

   -- LENGTHB takes no CLOB, so the bytes are counted piece by piece.
   function bytes(p_text in clob) return pls_integer is
      l_length constant pls_integer := length(p_text);
      l_offset pls_integer := 1;
      l_bytes  pls_integer := 0;
      l_piece  varchar2(32767);
   begin
      while l_offset <= l_length loop
         l_piece := dbms_lob.substr(p_text, c_piece, l_offset);
         l_bytes := l_bytes + coalesce(lengthb(l_piece), 0);
         -- A CLOB counts an emoji as two characters, and a varchar2 as one.
         l_offset := l_offset + length(to_clob(l_piece));
      end loop;
      return l_bytes;
   end bytes;

   function tokens(p_text in clob) return number is
      l_length constant pls_integer := length(p_text);
      l_start  pls_integer := 1;
      l_bytes  pls_integer := 0;
      l_block  clob;
   begin
      if l_length <= c_piece then
         return ceil(coalesce(lengthb(dbms_lob.substr(p_text, c_piece, 1)), 0) / c_bytes_a_token);
      end if;
      while l_start <= l_length loop
         l_block := case when l_length > c_block then block_at(p_text, l_start) else p_text end;
         l_bytes := l_bytes + bytes(l_block);
         l_start := l_start + length(l_block);
      end loop;
      return ceil(l_bytes / c_bytes_a_token);
   end tokens;

   function fitted(p_text in clob, p_tokens in number) return clob is
      l_tokens constant number := tokens(p_text);
   begin
      if l_tokens > greatest(p_tokens, 0) then
         return shortened(p_text, length(p_text) * p_tokens / l_tokens);
      end if;
      return p_text;
   end fitted;

   function paragraphs(p_first in clob, p_second in clob) return clob is
   begin
      if is_blank(p_second) then
         return p_first;
      elsif is_blank(p_first) then
         return p_second;
      end if;
      return p_first || chr(10) || chr(10) || p_second;
   end paragraphs;

   function iso_time(p_time in timestamp with time zone) return varchar2 is
   begin
      return to_char(sys_extract_utc(p_time), 'YYYY-MM-DD"T"HH24:MI:SS"Z"');
   end iso_time;

end cb_text;
/
