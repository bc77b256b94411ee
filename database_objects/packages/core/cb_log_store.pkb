create or replace package body cb_log_store as

   -- JSON objects cannot appear in SQL, so each insert goes through a row.

   function message_of(p_entry in json_object_t, p_key in varchar2) return varchar2 is
   begin
      return cb_text.head(cb_json.text_of(p_entry, p_key), 4000);
   end message_of;

   function store_log(p_entry in json_object_t) return number is
      l_row cb_log%rowtype;
   begin
      l_row.source := p_entry.get_string('source');
      l_row.message := message_of(p_entry, 'message');
      l_row.backtrace := message_of(p_entry, 'backtrace');
      l_row.chatbot_id := p_entry.get_number('chatbot_id');
      l_row.user_id := cb_json.string_of(p_entry, 'user_id');
      insert into cb_log values l_row returning id into l_row.id;
      return l_row.id;
   end store_log;

   function store_call(p_entry in json_object_t) return number is
      l_row cb_call_log%rowtype;
   begin
      l_row.purpose := p_entry.get_string('purpose');
      l_row.model_id := p_entry.get_number('model_id');
      l_row.model_name := p_entry.get_string('model_name');
      l_row.fallback_for := cb_json.string_of(p_entry, 'fallback_for');
      l_row.chatbot_id := p_entry.get_number('chatbot_id');
      l_row.chatbot_name := cb_json.string_of(p_entry, 'chatbot_name');
      l_row.thread_id := p_entry.get_number('thread_id');
      l_row.user_id := message_of(p_entry, 'user_id');
      l_row.eval_run_id := p_entry.get_number('eval_run_id');
      l_row.status := p_entry.get_string('status');
      l_row.http_status := p_entry.get_number('http_status');
      l_row.attempts := p_entry.get_number('attempts');
      l_row.duration_ms := p_entry.get_number('duration_ms');
      l_row.input_tokens := p_entry.get_number('input_tokens');
      l_row.output_tokens := p_entry.get_number('output_tokens');
      l_row.cached_tokens := p_entry.get_number('cached_tokens');
      l_row.cache_write_tokens := p_entry.get_number('cache_write_tokens');
      l_row.price_input := p_entry.get_number('price_input');
      l_row.price_output := p_entry.get_number('price_output');
      l_row.price_cached := p_entry.get_number('price_cached');
      l_row.price_cache_write := p_entry.get_number('price_cache_write');
      l_row.provider_request_id := substr(cb_json.string_of(p_entry, 'provider_request_id'), 1, 200);
      l_row.error_message := message_of(p_entry, 'error_message');
      l_row.id := cb_json.number_of(p_entry, 'id');
      if l_row.id is not null then
         delete from cb_call_log l where l.id = l_row.id;
      end if;
      insert into cb_call_log values l_row returning id into l_row.id;
      return l_row.id;
   end store_call;

   function store_note_lock(p_lock_key in number) return number is
      l_id number;
   begin
      insert into cb_note_locks (lock_key) values (p_lock_key) returning id into l_id;
      return l_id;
   exception
      when dup_val_on_index then
         return null;
   end store_note_lock;

   -- Only autonomous transactions take this lock, so nobody waits long for it.
   procedure lock_budget(p_chatbot_id in number) is
      l_key constant number := -p_chatbot_id;
      l_id  number;
   begin
      l_id := store_note_lock(l_key);
      select k.id into l_id from cb_note_locks k where k.lock_key = l_key for update;
   end lock_budget;

   function store_reservation(p_entry in json_object_t) return number is
      l_id number;
   begin
      lock_budget(p_entry.get_number('chatbot_id'));
      l_id := cb_budget.refusal(p_entry);
      if l_id is null then
         l_id := store_call(p_entry);
      end if;
      return l_id;
   end store_reservation;

   function store(p_entry in json_object_t) return number is
   begin
      case p_entry.get_string('kind')
         when 'LOG' then
            return store_log(p_entry);
         when 'CALL' then
            return store_call(p_entry);
         when 'RESERVATION' then
            return store_reservation(p_entry);
         when 'TOTALS' then
            lock_budget(p_entry.get_number('chatbot_id'));
            cb_month_cost.add_up(p_entry.get_number('chatbot_id'));
            return null;
         when 'TRACE' then
            return cb_trace.store_entry(p_entry);
         when 'LIVE' then
            return cb_live.store_entry(p_entry);
         when 'NOTE_LOCK' then
            return store_note_lock(p_entry.get_number('lock_key'));
         when 'USER_LOCK' then
            return cb_user_lock.store_entry(p_entry);
      end case;
   end store;

   procedure erase_user(p_user_id in varchar2) is
   begin
      -- An error can quote what the user wrote.
      update cb_call_log l set l.user_id = null, l.thread_id = null, l.error_message = null where l.user_id = p_user_id;
      update cb_log l set l.user_id = null, l.message = null where l.user_id = p_user_id;
   end erase_user;

   procedure drop_note_lock(p_key in number) is
   begin
      delete from cb_note_locks k where k.lock_key = p_key;
   end drop_note_lock;

   function purge_calls(p_before in timestamp with time zone) return number is
      l_month constant timestamp with time zone := cb_month_cost.month_start();
   begin
      cb_month_cost.purge;
      delete from cb_call_log l
       where l.created < p_before
         and (l.created < l_month
              or not exists (select 1 from cb_chatbots b where b.id = l.chatbot_id and b.monthly_cost_limit is not null));
      return sql%rowcount;
   end purge_calls;

   function purge_failures(p_before in timestamp with time zone) return number is
   begin
      delete from cb_log l where l.created < p_before;
      return sql%rowcount;
   end purge_failures;

end cb_log_store;
/
