create or replace package cb_base64 authid definer as
   -- Internal, with a body for each platform. Base64 of any length, with no line breaks. Nothing gives NULL.

   function encoded(p_bytes in blob) return clob;

   -- Raises cb_error.e_invalid_input for text that is not base64.
   function decoded(p_text in clob) return blob;
end cb_base64;
/
