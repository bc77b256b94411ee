create or replace package body cb_logger as

   function write(p_entry in json_object_t) return number is
   begin
      return cb_platform.write_autonomously(p_entry);
   exception
      when others then
         cb_platform.debug('A log row could not be written: ' || sqlerrm);
         return null;
   end write;

   function failure(
      p_source     in varchar2,
      p_message    in varchar2,
      p_backtrace  in varchar2,
      p_chatbot_id in number   default null,
      p_user_id    in varchar2 default null
   ) return number is
      l_entry json_object_t := json_object_t();
   begin
      l_entry.put('kind', 'LOG');
      l_entry.put('source', substr(p_source, 1, 200));
      l_entry.put('message', p_message);
      l_entry.put('backtrace', p_backtrace);
      l_entry.put('chatbot_id', p_chatbot_id);
      -- Not through cb_thread.caller, which refuses an overlong id: that may be the failure to record.
      l_entry.put('user_id', substr(cb_user_id.stored_form(p_user_id), 1, cb_limit.c_identifier));
      return write(l_entry);
   end failure;

   function told(
      p_source     in varchar2,
      p_code       in pls_integer,
      p_stack      in varchar2,
      p_backtrace  in varchar2,
      p_chatbot_id in number   default null,
      p_user_id    in varchar2 default null
   ) return t_told is
      -- A tool that commits takes the savepoint with it, so on Oracle ORA-01086 stands before its error.
      l_commit constant pls_integer := instr(p_stack, 'ORA' || cb_error.c_tool_committed);
      l_told   t_told;
   begin
      if p_code between cb_error.c_conflict and cb_error.c_not_found then
         l_told.message := cb_error.reason(p_stack);
      elsif l_commit > 0 then
         l_told.message := cb_error.reason(substr(p_stack, l_commit));
      else
         l_told.log_id := failure(p_source, p_stack, p_backtrace, p_chatbot_id, p_user_id);
         l_told.message := 'Something went wrong. Row ' || l_told.log_id || ' of cb_log says why.';
      end if;
      return l_told;
   end told;

end cb_logger;
/
