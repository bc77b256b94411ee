create or replace package body cb_live as

   e_resource_busy exception;
   pragma exception_init(e_resource_busy, -54);
   e_wait_expired exception;
   pragma exception_init(e_wait_expired, -30006);

   -- A row that has not changed for this long may have outlived its turn.
   c_quiet_seconds constant pls_integer := 2;

   procedure refuse_as_busy is
   begin
      cb_error.fail(
         cb_error.c_busy, 'A reply is still being written in this conversation. Wait for it, or stop it, and try again.'
      );
   end refuse_as_busy;

   procedure check_free(p_chatbot_id in number, p_user_id in varchar2, p_conversation_key in varchar2) is
      l_thread constant cb_thread.t_thread := cb_thread.find(p_chatbot_id, p_user_id, p_conversation_key);
      l_found  number;
   begin
      if l_thread.id is not null then
         select t.id into l_found from cb_threads t where t.id = l_thread.id for update wait 1;
         return;
      end if;
      -- A conversation's first turn holds a row that nobody else can see yet.
      for l_turn in (
         select v.lock_id
           from cb_live_turns v
          where v.chatbot_id = l_thread.chatbot_id
            and (v.user_id = l_thread.user_id or l_thread.user_id is null)
            and coalesce(v.conversation_key, ' ') = coalesce(l_thread.conversation_key, ' ')
            and v.is_stopping = 'N'
            and v.expires > systimestamp
      ) loop
         if not cb_user_lock.is_released(l_turn.lock_id) then
            refuse_as_busy;
         end if;
      end loop;
   exception
      when e_resource_busy or e_wait_expired then
         refuse_as_busy;
      -- It was deleted meanwhile.
      when no_data_found then
         null;
   end check_free;

   -- Progress that cannot be written never fails a turn.
   function write(p_action in varchar2, p_id in number, p_fields in json_object_t) return number is
      l_entry json_object_t := p_fields.clone();
   begin
      l_entry.put('kind', 'LIVE');
      l_entry.put('action', p_action);
      l_entry.put('id', p_id);
      return cb_logger.write(l_entry);
   end write;

   function announce(
      p_thread     in cb_thread.t_thread,
      p_request_id in varchar2,
      p_question   in clob,
      p_seconds    in number
   ) return number is
      l_fields json_object_t := json_object_t();
   begin
      if p_request_id is null then
         cb_error.fail(cb_error.c_invalid_input, 'A live turn needs a p_request_id, by which it is stopped.');
      end if;
      l_fields.put('chatbot_id', p_thread.chatbot_id);
      l_fields.put('user_id', p_thread.caller);
      l_fields.put('conversation_key', p_thread.conversation_key);
      l_fields.put('request_id', p_request_id);
      l_fields.put('lock_id', cb_user_lock.held_row(p_thread.caller));
      l_fields.put('seconds', p_seconds);
      cb_json.put_text(l_fields, 'question', case when not cb_text.is_blank(p_question) then p_question end);
      return write('ANNOUNCE', null, l_fields);
   end announce;

   procedure show(
      p_id        in number,
      p_state     in varchar2,
      p_text      in clob,
      p_tool_name in varchar2 default null,
      p_seconds   in number   default null
   ) is
      l_fields json_object_t;
      l_id     number;
   begin
      if p_id is not null then
         l_fields := json_object_t();
         l_fields.put('state', p_state);
         l_fields.put('tool_name', substr(p_tool_name, 1, 200));
         l_fields.put('seconds', p_seconds);
         cb_json.put_text(l_fields, 'text', p_text);
         l_id := write('SHOW', p_id, l_fields);
      end if;
   end show;

   function is_stopping(p_id in number) return boolean is
      l_count number := 0;
   begin
      if p_id is not null then
         select count(*) into l_count from cb_live_turns v where v.id = p_id and v.is_stopping = 'Y';
      end if;
      return l_count > 0;
   end is_stopping;

   procedure finish(p_id in number) is
   begin
      if p_id is not null then
         delete from cb_live_turns v where v.id = p_id;
      end if;
   end finish;

   procedure abandon(p_id in number) is
      l_id number;
   begin
      if p_id is not null then
         l_id := write('ABANDON', p_id, json_object_t());
      end if;
   end abandon;

   -- All NULL when the caller has none.
   function current_turn(p_thread in cb_thread.t_thread) return cb_live_turns%rowtype is
      l_none cb_live_turns%rowtype;
   begin
      for l_row in (
         select v.*
           from cb_live_turns v
          where v.chatbot_id = p_thread.chatbot_id
            and coalesce(v.user_id, ' ') = coalesce(p_thread.caller, ' ')
            and coalesce(v.conversation_key, ' ') = coalesce(p_thread.conversation_key, ' ')
            and v.expires > systimestamp
          order by v.id desc
      ) loop
         return l_row;
      end loop;
      return l_none;
   end current_turn;

   -- A turn holds its thread's lock, so the lock is free only if the turn was killed or rolled back.
   -- A first turn's thread cannot be seen, so its user's lock tells.
   function is_dead(p_thread in cb_thread.t_thread, p_turn in cb_live_turns%rowtype) return boolean is
   begin
      if p_turn.updated < systimestamp - numtodsinterval(c_quiet_seconds, 'SECOND') then
         if p_thread.id is null then
            return cb_user_lock.is_released(p_turn.lock_id);
         end if;
         for l_free in (select t.id from cb_threads t where t.id = p_thread.id for update skip locked) loop
            return true;
         end loop;
      end if;
      return false;
   end is_dead;

   function progress(p_thread in cb_thread.t_thread) return json_object_t is
      l_turn   constant cb_live_turns%rowtype := current_turn(p_thread);
      l_title  cb_tools.title%type;
      l_result json_object_t := json_object_t();
   begin
      if l_turn.id is null or is_dead(p_thread, l_turn) then
         return null;
      end if;
      select max(t.title) into l_title from cb_tools t where t.name = l_turn.tool_name;
      l_result.put('request_id', l_turn.request_id);
      l_result.put('state', l_turn.state);
      l_result.put('is_stopping', l_turn.is_stopping = 'Y');
      cb_json.put_text(l_result, 'question', l_turn.question);
      cb_json.put_text(l_result, 'tool', l_turn.tool_name);
      cb_json.put_text(l_result, 'tool_title', l_title);
      cb_json.put_text(l_result, 'text', l_turn.text);
      return l_result;
   end progress;

   procedure ask_to_stop(p_thread in cb_thread.t_thread, p_request_id in varchar2) is
      l_turn constant cb_live_turns%rowtype := current_turn(p_thread);
      l_id   number;
   begin
      if l_turn.request_id = trim(p_request_id) then
         l_id := write('STOP', l_turn.id, json_object_t());
      end if;
   end ask_to_stop;

   -- Deletes the expired rows, and those that earlier turns of this row's conversation or lock left. A locked row is
   -- passed over: the transaction that waits for this one may have deleted it.
   procedure sweep(p_successor in cb_live_turns%rowtype) is
   begin
      for l_row in (
         select v.id
           from cb_live_turns v
          where v.expires <= systimestamp
             or v.lock_id = p_successor.lock_id
             or (v.chatbot_id = p_successor.chatbot_id
                 and coalesce(v.user_id, ' ') = coalesce(p_successor.user_id, ' ')
                 and coalesce(v.conversation_key, ' ') = coalesce(p_successor.conversation_key, ' '))
            for update skip locked
      ) loop
         finish(l_row.id);
      end loop;
   end sweep;

   function store_entry(p_entry in json_object_t) return number is
      l_row cb_live_turns%rowtype;
   begin
      l_row.id := cb_json.number_of(p_entry, 'id');
      l_row.expires := systimestamp + numtodsinterval(cb_json.number_of(p_entry, 'seconds'), 'SECOND');
      case p_entry.get_string('action')
         when 'ANNOUNCE' then
            l_row.chatbot_id := p_entry.get_number('chatbot_id');
            l_row.user_id := cb_text.head(cb_json.text_of(p_entry, 'user_id'), 4000);
            l_row.conversation_key := cb_text.head(cb_json.text_of(p_entry, 'conversation_key'), 4000);
            l_row.request_id := p_entry.get_string('request_id');
            l_row.lock_id := cb_json.number_of(p_entry, 'lock_id');
            l_row.question := cb_json.text_of(p_entry, 'question');
            l_row.state := c_thinking;
            sweep(l_row);
            insert into cb_live_turns values l_row returning id into l_row.id;
         when 'SHOW' then
            l_row.state := p_entry.get_string('state');
            l_row.tool_name := cb_json.string_of(p_entry, 'tool_name');
            l_row.text := cb_json.text_of(p_entry, 'text');
            update cb_live_turns v
               set v.state = l_row.state, v.tool_name = l_row.tool_name, v.text = l_row.text,
                   v.expires = coalesce(l_row.expires, v.expires), v.revision = v.revision + 1, v.updated = systimestamp
             where v.id = l_row.id;
         when 'STOP' then
            update cb_live_turns v set v.is_stopping = 'Y', v.revision = v.revision + 1 where v.id = l_row.id;
         when 'ABANDON' then
            finish(l_row.id);
      end case;
      return l_row.id;
   end store_entry;

   procedure erase_user(p_user_id in varchar2) is
   begin
      delete from cb_live_turns v where v.user_id = p_user_id;
   end erase_user;

   procedure purge_expired is
      l_none cb_live_turns%rowtype;
   begin
      sweep(l_none);
   end purge_expired;

end cb_live;
/
