create or replace package cb_logger authid definer as
   -- Internal. Writes what must outlive a rollback. A log that cannot be written never fails its caller.

   -- Returns the row's id, or NULL when it could not be written.
   function write(p_entry in json_object_t) return number;

   -- Records an error in cb_log, and returns as write does. Pass SQLERRM from the handler.
   function failure(
      p_source     in varchar2,
      p_message    in varchar2,
      p_backtrace  in varchar2,
      p_chatbot_id in number   default null,
      p_user_id    in varchar2 default null
   ) return number;

   -- What an owner is told of an error. Our own are written for people. Any other could name tables and data, so it is
   -- logged, and the text only names its row.
   type t_told is record (
      message varchar2(4000),
      log_id  number
   );

   function told(
      p_source     in varchar2,
      p_code       in pls_integer,
      p_stack      in varchar2,
      p_backtrace  in varchar2,
      p_chatbot_id in number   default null,
      p_user_id    in varchar2 default null
   ) return t_told;
end cb_logger;
/
