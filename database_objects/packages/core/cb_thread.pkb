create or replace package body cb_thread as

   function identifier(p_what in varchar2, p_value in varchar2) return varchar2 is
      l_value constant varchar2(32767) := trim(p_value);
   begin
      cb_limit.check_size(p_what, length(l_value), cb_limit.c_identifier);
      return l_value;
   end identifier;

   function unchecked_caller(p_user_id in varchar2) return varchar2 is
   begin
      return coalesce(cb_user_id.stored_form(p_user_id), cb_user_id.stored_form(cb_platform.signed_in_user()));
   end unchecked_caller;

   procedure hold_or_raise(p_user_id in varchar2) is
   begin
      savepoint cb_hold_caller;
      cb_user_lock.hold(substr(unchecked_caller(p_user_id), 1, cb_limit.c_identifier));
   exception
      when others then
         rollback to cb_hold_caller;
         raise;
   end hold_or_raise;

   procedure hold_caller(p_user_id in varchar2) is
   begin
      hold_or_raise(p_user_id);
   exception
      -- Such as in a read-only transaction. The call then fails again where that is reported.
      when others then
         null;
   end hold_caller;

   function caller(p_user_id in varchar2 default null) return varchar2 is
      l_user_id constant varchar2(32767) := unchecked_caller(p_user_id);
   begin
      cb_user_id.check_session();
      cb_limit.check_size('The user id', length(l_user_id), cb_limit.c_identifier);
      return l_user_id;
   end caller;

   function is_shared(p_thread in t_thread) return boolean is
   begin
      return p_thread.user_id is null and p_thread.conversation_key is null and coalesce(p_thread.id <> c_none, true);
   end is_shared;

   function find(p_chatbot_id in number, p_user_id in varchar2, p_conversation_key in varchar2) return t_thread is
      l_thread t_thread;
      l_shared cb_chatbots.shared_thread%type;
   begin
      select max(b.shared_thread) into l_shared from cb_chatbots b where b.id = p_chatbot_id;
      if l_shared is null then
         cb_chatbot.check_exists(p_chatbot_id);
      end if;

      l_thread.chatbot_id := p_chatbot_id;
      l_thread.caller := caller(p_user_id);
      if l_shared = 'N' then
         l_thread.user_id := l_thread.caller;
         l_thread.conversation_key := identifier('The conversation key', p_conversation_key);
      end if;

      for l_row in (
         select t.id
           from cb_threads t
          where t.chatbot_id = p_chatbot_id
            and coalesce(t.user_id, ' ') = coalesce(l_thread.user_id, ' ')
            and coalesce(t.conversation_key, ' ') = coalesce(l_thread.conversation_key, ' ')
            and t.is_current = 'Y'
      ) loop
         l_thread.id := l_row.id;
      end loop;
      return l_thread;
   end find;

   -- A trigger calls this, so it can set no savepoint.
   function ensure(p_chatbot_id in number, p_user_id in varchar2, p_conversation_key in varchar2) return t_thread is
      l_thread t_thread;
   begin
      loop
         l_thread := find(p_chatbot_id, p_user_id, p_conversation_key);
         cb_user_lock.hold(l_thread.caller);
         exit when l_thread.id is not null;
         begin
            insert into cb_threads (chatbot_id, user_id, conversation_key)
            values (l_thread.chatbot_id, l_thread.user_id, l_thread.conversation_key);
         exception
            -- Another first turn has committed the row meanwhile.
            when dup_val_on_index then
               null;
         end;
      end loop;
      return l_thread;
   end ensure;

   function acquire(p_chatbot_id in number, p_user_id in varchar2, p_conversation_key in varchar2) return t_thread is
      l_thread t_thread;
      l_id     cb_threads.id%type;
   begin
      loop
         l_thread := ensure(p_chatbot_id, p_user_id, p_conversation_key);
         begin
            select t.id into l_id from cb_threads t where t.id = l_thread.id and t.is_current = 'Y' for update;
            return l_thread;
         exception
            -- It was deleted or set aside while we waited.
            when no_data_found then
               null;
         end;
      end loop;
   end acquire;

   function acquire_other(p_thread in t_thread, p_id in number) return t_thread is
      l_thread t_thread := p_thread;
   begin
      select t.id
        into l_thread.id
        from cb_threads t
       where t.id = p_id
         and t.chatbot_id = p_thread.chatbot_id
         and coalesce(t.user_id, ' ') = coalesce(p_thread.user_id, ' ')
         and coalesce(t.conversation_key, ' ') = coalesce(p_thread.conversation_key, ' ')
         for update;
      return l_thread;
   exception
      when no_data_found then
         cb_error.fail(
            cb_error.c_not_found,
            'You have no conversation ' || coalesce(to_char(p_id), 'NULL')
            || ' under this key. See cb_conversation.list_conversations.'
         );
   end acquire_other;

   procedure set_current(p_thread in t_thread, p_is_current in boolean) is
      l_flag constant cb_threads.is_current%type := case when p_is_current then 'Y' else 'N' end;
   begin
      update cb_threads t set t.is_current = l_flag where t.id = p_thread.id;
   end set_current;

   function without_conversation(p_chatbot_id in number, p_user_id in varchar2) return t_thread is
      l_thread t_thread := find(p_chatbot_id, p_user_id, null);
   begin
      cb_user_lock.hold(l_thread.caller);
      l_thread.id := c_none;
      l_thread.user_id := l_thread.caller;
      return l_thread;
   end without_conversation;

   function with_caller(p_thread in t_thread, p_user_groups in varchar2, p_context in clob) return t_thread is
      l_thread  t_thread := p_thread;
      l_context json_object_t;
   begin
      l_thread.user_groups := cb_audience.checked('The list of groups', p_user_groups);
      l_thread.access_groups := case when not is_shared(p_thread) then l_thread.user_groups end;
      l_thread.context := null;
      if not cb_text.is_blank(p_context) then
         cb_limit.check_size('The context', length(p_context), cb_limit.c_context);
         l_context := cb_json.parse_object(p_context);
         if l_context is null then
            cb_error.fail(cb_error.c_invalid_input, 'The context must be a JSON object, such as {"order_id": 1001}.');
         end if;
         l_thread.context := l_context.to_clob();
      end if;
      return l_thread;
   end with_caller;

   function for_evaluation(p_chatbot_id in number, p_run_id in number, p_user_id in varchar2, p_user_groups in varchar2)
      return t_thread
   is
      l_thread t_thread;
   begin
      l_thread.chatbot_id := p_chatbot_id;
      l_thread.eval_run_id := p_run_id;
      l_thread.caller := p_user_id;
      l_thread := with_caller(l_thread, p_user_groups, null);
      -- No real key starts with a space. An exact user id may, but none is all spaces; one space stands for NULL.
      l_thread.conversation_key := ' evaluation';
      for l_bot in (select b.id from cb_chatbots b where b.id = p_chatbot_id and b.shared_thread = 'N') loop
         l_thread.user_id := case when p_user_id is not null then '  ' end;
         l_thread.access_groups := l_thread.user_groups;
      end loop;
      -- It is not current, so that two runs do not wait for each other's row.
      insert into cb_threads (chatbot_id, user_id, conversation_key, is_current)
      values (p_chatbot_id, l_thread.user_id, l_thread.conversation_key, 'N')
      returning id into l_thread.id;
      return l_thread;
   end for_evaluation;

   function summary(p_thread in t_thread) return clob is
      l_summary clob;
   begin
      if is_shared(p_thread) then
         select b.current_summary into l_summary from cb_chatbots b where b.id = p_thread.chatbot_id;
      elsif p_thread.id is not null then
         select t.summary into l_summary from cb_threads t where t.id = p_thread.id;
      end if;
      return l_summary;
   end summary;

   procedure set_summary(p_thread in t_thread, p_summary in clob) is
   begin
      if is_shared(p_thread) then
         cb_chatbot.set_summary(p_thread.chatbot_id, p_summary);
      else
         update cb_threads t set t.summary = p_summary where t.id = p_thread.id;
      end if;
   end set_summary;

   procedure keep_former_summary(p_thread in t_thread, p_summary in clob) is
   begin
      insert into cb_former_summaries (thread_id, summary) values (p_thread.id, p_summary);
   end keep_former_summary;

   procedure drop_summaries(p_thread in t_thread) is
   begin
      delete from cb_former_summaries s where s.thread_id = p_thread.id;
      set_summary(p_thread, null);
   end drop_summaries;

   procedure set_todos(p_thread_id in number, p_todos in clob) is
   begin
      update cb_threads t set t.todos = p_todos where t.id = p_thread_id;
   end set_todos;

   procedure remove(p_thread in t_thread) is
   begin
      delete from cb_threads t where t.id = p_thread.id;
   end remove;

   procedure erase_user(p_user_id in varchar2) is
   begin
      delete from cb_threads t where t.user_id = p_user_id;
   end erase_user;

end cb_thread;
/
