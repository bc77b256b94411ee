create or replace package body cb_base64 as
   -- The tests translate and run this body too, so it must keep to what the translator takes.

   -- Three bytes make four characters, and DBMS_LOB.SUBSTR returns 8,191 characters at most.
   c_piece_bytes constant pls_integer := 6000;
   c_piece_chars constant pls_integer := 8000;

   function encoded(p_bytes in blob) return clob is
      l_piece varchar2(32767);
      l_text  clob;
   begin
      if coalesce(dbms_lob.getlength(p_bytes), 0) = 0 then
         return null;
      end if;
      dbms_lob.createtemporary(l_text, true);
      for i in 0 .. ceil(dbms_lob.getlength(p_bytes) / c_piece_bytes) - 1 loop
         l_piece := utl_raw.cast_to_varchar2(
            utl_encode.base64_encode(dbms_lob.substr(p_bytes, c_piece_bytes, i * c_piece_bytes + 1))
         );
         l_piece := replace(replace(l_piece, chr(13)), chr(10));
         dbms_lob.writeappend(l_text, length(l_piece), l_piece);
      end loop;
      return l_text;
   end encoded;

   function decoded(p_text in clob) return blob is
      l_length constant number := coalesce(dbms_lob.getlength(p_text), 0);
      l_pieces constant pls_integer := ceil(l_length / c_piece_chars);
      l_piece  varchar2(32767);
      l_digits varchar2(32767);
      l_raw    raw(32767);
      l_bytes  blob;
   begin
      if l_length = 0 then
         return null;
      end if;
      dbms_lob.createtemporary(l_bytes, true);
      for i in 1 .. l_pieces loop
         l_piece := dbms_lob.substr(p_text, c_piece_chars, (i - 1) * c_piece_chars + 1);
         l_digits := rtrim(l_piece, '=');
         if mod(l_length, 4) <> 0
            or length(l_piece) - coalesce(length(l_digits), 0) > case when i = l_pieces then 2 else 0 end
            or ltrim(l_digits, '0123456789+/' || cb_text.c_letters) is not null
         then
            cb_error.fail(cb_error.c_invalid_input, 'The text is not base64 on one line.');
         end if;
         l_raw := utl_encode.base64_decode(utl_raw.cast_to_raw(l_piece));
         dbms_lob.writeappend(l_bytes, trunc(length(l_digits) * 3 / 4), l_raw);
      end loop;
      return l_bytes;
   end decoded;

end cb_base64;
/
