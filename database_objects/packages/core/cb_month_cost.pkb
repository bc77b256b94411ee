create or replace package body cb_month_cost as

   -- Fewer calls than this are quicker to add up each time.
   c_batch           constant pls_integer := 100;
   -- A row is committed at once, so by this age every connection sees it.
   c_settle_seconds  constant pls_integer := 60;
   -- Twice the longest timeout. A call that is still RUNNING then was killed, and keeps its estimate.
   c_longest_seconds constant pls_integer := 7200;

   function month_start return timestamp with time zone is
   begin
      return from_tz(cast(trunc(sys_extract_utc(systimestamp), 'MM') as timestamp), 'UTC');
   end month_start;

   function so_far(p_chatbot_id in number) return number is
      l_first  constant timestamp with time zone := month_start();
      l_from   timestamp with time zone := l_first;
      l_before number := 0;
      l_since  number;
   begin
      -- Priced as in cb_priced_calls.
      for l_total in (
         select t.counted_until,
                sum((t.input_tokens - t.cached_tokens - t.cache_write_tokens) * coalesce(t.price_input, m.price_input)
                    + t.cached_tokens * coalesce(t.price_cached, t.price_input, m.price_cached, m.price_input)
                    + t.cache_write_tokens
                      * coalesce(t.price_cache_write, t.price_input, m.price_cache_write, m.price_input)
                    + t.output_tokens * coalesce(t.price_output, m.price_output)) * 0.000001 as total_cost
           from cb_call_totals t
           left join cb_ai_models m on m.id = t.model_id
          where t.chatbot_id = p_chatbot_id
            and t.counted_until > l_first
          group by t.counted_until
          order by t.counted_until desc
          fetch first 1 row only
      ) loop
         l_from := l_total.counted_until;
         l_before := coalesce(l_total.total_cost, 0);
      end loop;
      select coalesce(sum(c.cost), 0)
        into l_since
        from cb_priced_calls c
       where c.chatbot_id = p_chatbot_id
         and c.created >= l_from;
      return l_before + l_since;
   end so_far;

   -- The moment up to which the totals can be brought, since no row before it will change; NULL if that is not worth it.
   function due_until(p_chatbot_id in number) return timestamp with time zone is
      l_killed constant timestamp with time zone := systimestamp - numtodsinterval(c_longest_seconds, 'SECOND');
      l_until  timestamp with time zone := systimestamp - numtodsinterval(c_settle_seconds, 'SECOND');
      l_first  constant timestamp with time zone := month_start();
      l_from   timestamp with time zone;
      l_calls  number;
   begin
      select coalesce(max(t.counted_until), l_first)
        into l_from
        from cb_call_totals t
       where t.chatbot_id = p_chatbot_id
         and t.counted_until > l_first;
      select coalesce(min(l.created), l_until)
        into l_until
        from cb_call_log l
       where l.chatbot_id = p_chatbot_id
         and l.created >= l_from
         and l.created between l_killed and l_until
         and l.status = 'RUNNING';
      select count(*)
        into l_calls
        from cb_call_log l
       where l.chatbot_id = p_chatbot_id
         and l.created >= l_from
         and l.created < l_until;
      return case when l_calls >= c_batch then l_until end;
   end due_until;

   procedure keep_up(p_chatbot_id in number) is
      l_entry json_object_t;
      l_id    number;
   begin
      if due_until(p_chatbot_id) is not null then
         l_entry := json_object_t();
         l_entry.put('kind', 'TOTALS');
         l_entry.put('chatbot_id', p_chatbot_id);
         l_id := cb_logger.write(l_entry);
      end if;
   end keep_up;

   procedure add_up(p_chatbot_id in number) is
      l_until constant timestamp with time zone := due_until(p_chatbot_id);
      l_first constant timestamp with time zone := month_start();
   begin
      if l_until is null then
         return;
      end if;
      -- One statement, so that it sees a purge whole or not at all.
      insert into cb_call_totals (
         chatbot_id, counted_until, model_id, price_input, price_output, price_cached, price_cache_write,
         input_tokens, output_tokens, cached_tokens, cache_write_tokens
      )
      select p_chatbot_id, l_until, u.model_id, u.price_input, u.price_output, u.price_cached, u.price_cache_write,
             coalesce(sum(u.input_tokens), 0), coalesce(sum(u.output_tokens), 0),
             coalesce(sum(u.cached_tokens), 0), coalesce(sum(u.cache_write_tokens), 0)
        from (select t.model_id, t.price_input, t.price_output, t.price_cached, t.price_cache_write,
                     t.input_tokens, t.output_tokens, t.cached_tokens, t.cache_write_tokens
                from cb_call_totals t
               where t.chatbot_id = p_chatbot_id
                 and t.counted_until > l_first
                 and t.counted_until = (select max(x.counted_until) from cb_call_totals x where x.chatbot_id = p_chatbot_id)
               union all
              select l.model_id, l.price_input, l.price_output, l.price_cached, l.price_cache_write,
                     l.input_tokens, l.output_tokens, l.cached_tokens, l.cache_write_tokens
                from cb_call_log l
               where l.chatbot_id = p_chatbot_id
                 and l.created >= (select coalesce(max(x.counted_until), l_first)
                                     from cb_call_totals x
                                    where x.chatbot_id = p_chatbot_id
                                      and x.counted_until > l_first)
                 and l.created < l_until) u
       group by u.model_id, u.price_input, u.price_output, u.price_cached, u.price_cache_write;

      -- A locked row is passed over: a purge has deleted it, and no turn may wait for that.
      for l_old in (
         select t.id
           from cb_call_totals t
          where t.chatbot_id = p_chatbot_id
            and t.counted_until < l_until
            for update skip locked
      ) loop
         delete from cb_call_totals t where t.id = l_old.id;
      end loop;
   end add_up;

   procedure purge is
      l_first constant timestamp with time zone := month_start();
   begin
      delete from cb_call_totals t
       where t.counted_until <= l_first
          or not exists (select 1 from cb_chatbots b where b.id = t.chatbot_id and b.monthly_cost_limit is not null);
   end purge;

end cb_month_cost;
/
