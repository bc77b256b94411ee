create or replace type cb_listener_t force authid definer as object (
   -- Internal. Follows a response while cb_http reads it, and shows its words in a live turn.
   live_id        number,
   signature_type varchar2(30 char),
   -- What the model wrote in earlier rounds, and in this one; and what has come but is not yet read.
   said           clob,
   text           clob,
   rest           clob,
   -- How long the text was when it was last shown, and when that was.
   shown          number,
   shown_at       timestamp with time zone,

   -- Takes the next piece of an event stream, or NULL while there is none. Returns the listener for the piece after
   -- that, or NULL when the user has stopped the turn.
   member function heard(p_piece in clob) return cb_listener_t
);
/
