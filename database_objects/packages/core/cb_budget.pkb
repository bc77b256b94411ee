create or replace package body cb_budget as
   c_day_spent   constant pls_integer := -1;
   c_month_spent constant pls_integer := -2;

   function limits_of(p_thread in cb_thread.t_thread) return t_limits is
      l_limits t_limits;
   begin
      select max(b.daily_token_budget), max(b.monthly_cost_limit)
        into l_limits
        from cb_chatbots b
       where b.id = p_thread.chatbot_id;
      if p_thread.eval_run_id is not null then
         l_limits.daily_tokens := null;
      end if;
      return l_limits;
   end limits_of;

   function daily_tokens(p_chatbot_id in number, p_user_id in varchar2) return number is
      l_midnight constant timestamp with time zone :=
         from_tz(cast(trunc(sys_extract_utc(systimestamp)) as timestamp), 'UTC');
      l_spent    number;
   begin
      select coalesce(sum(coalesce(l.input_tokens, 0) + coalesce(l.output_tokens, 0)), 0)
        into l_spent
        from cb_call_log l
       where (l.user_id = p_user_id or (l.user_id is null and p_user_id is null))
         and l.chatbot_id = p_chatbot_id
         -- An erased user's calls, and an evaluation's, are nobody's.
         and l.thread_id is not null
         and l.created >= l_midnight;
      return l_spent;
   end daily_tokens;

   function spent(p_chatbot_id in number, p_user_id in varchar2, p_limits in t_limits) return number is
   begin
      if p_limits.daily_tokens is not null and daily_tokens(p_chatbot_id, p_user_id) >= p_limits.daily_tokens then
         return c_day_spent;
      elsif p_limits.monthly_cost is not null and cb_month_cost.so_far(p_chatbot_id) >= p_limits.monthly_cost then
         return c_month_spent;
      end if;
      return null;
   end spent;

   function is_spent(p_thread in cb_thread.t_thread) return boolean is
   begin
      return spent(p_thread.chatbot_id, p_thread.caller, limits_of(p_thread)) is not null;
   end is_spent;

   procedure refuse_if(p_spent in number, p_limits in t_limits) is
   begin
      if p_spent = c_day_spent then
         cb_error.fail(
            cb_error.c_budget_exceeded,
            'The daily budget of ' || p_limits.daily_tokens || ' tokens is spent. Try again after midnight UTC.'
         );
      elsif p_spent = c_month_spent then
         cb_error.fail(
            cb_error.c_budget_exceeded,
            'The chatbot has reached its monthly_cost_limit. Raise that, or try again next month.'
         );
      end if;
   end refuse_if;

   procedure check_left(p_thread in cb_thread.t_thread) is
      l_limits constant t_limits := limits_of(p_thread);
   begin
      if l_limits.monthly_cost is not null then
         cb_month_cost.keep_up(p_thread.chatbot_id);
      end if;
      refuse_if(spent(p_thread.chatbot_id, p_thread.caller, l_limits), l_limits);
   end check_left;

   function reserve(p_entry in json_object_t, p_limits in t_limits, p_is_admitted in boolean) return number is
      l_entry json_object_t := p_entry.clone();
      l_id    number;
   begin
      l_entry.put('kind', 'RESERVATION');
      l_entry.put('status', 'RUNNING');
      l_entry.put('attempts', 0);
      l_entry.put('duration_ms', 0);
      -- The autonomous transaction cannot see limits that the caller has yet to commit.
      if not p_is_admitted then
         l_entry.put('daily_tokens', p_limits.daily_tokens);
         l_entry.put('monthly_cost', p_limits.monthly_cost);
      end if;
      l_id := cb_logger.write(l_entry);
      refuse_if(l_id, p_limits);
      if l_id is null then
         cb_error.fail(
            cb_error.c_busy,
            'The call could not be counted against the budget, so it was not made. Try again, or run `cbtool doctor`.'
         );
      end if;
      return l_id;
   end reserve;

   function refusal(p_entry in json_object_t) return number is
      l_limits t_limits;
   begin
      l_limits.daily_tokens := cb_json.number_of(p_entry, 'daily_tokens');
      l_limits.monthly_cost := cb_json.number_of(p_entry, 'monthly_cost');
      return spent(p_entry.get_number('chatbot_id'), cb_text.head(cb_json.text_of(p_entry, 'user_id'), 4000), l_limits);
   end refusal;
end cb_budget;
/
