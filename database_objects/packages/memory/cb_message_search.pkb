create or replace package body cb_message_search as

   c_no_limit  constant number := 1e30;
   -- The last steps of the ranking move a message little, so they look at only this many.
   c_shortlist constant pls_integer := 100;

   -- The weights of the ranking, in standard deviations. A message's own score mixes these two.
   c_similarity_weight constant binary_double := 0.6d;
   c_keyword_weight    constant binary_double := 0.4d;
   -- The shares that it takes of other messages' own scores, within its day.
   c_previous_share    constant binary_double := 0.4d;
   c_next_share        constant binary_double := 0.2d;
   c_two_away_share    constant binary_double := 0.3d;
   c_best_of_day_share constant binary_double := 0.75d;
   -- What it gains from being written in the month that the question names, or on that day or a few days after it.
   c_month_bonus       constant binary_double := 3d;
   c_day_bonus         constant binary_double := 5d;
   c_days_after        constant pls_integer := 3;
   -- The most that its length adds or takes away.
   c_length_weight     constant binary_double := 0.5d;

   -- A date that a question names. Parts that it leaves out are NULL.
   type t_period is record (
      -- Month numbers, each between commas.
      months    varchar2(40),
      in_year   number,
      month_day number
   );

   -- Reads English month names and ISO dates.
   function named_period(p_query in clob) return t_period is
      c_months constant varchar2(100) :=
         'january february march april may june july august september october november december';
      l_text   constant varchar2(32767) :=
         ' ' || regexp_replace(lower(cb_text.head(p_query, 1000)), '[^[:alnum:]-]+', ' ') || ' ';
      l_iso    constant varchar2(20) := regexp_substr(l_text, ' [12][[:digit:]]{3}-[01][[:digit:]]-[0123][[:digit:]] ');
      l_period t_period;
      l_name   varchar2(20);
   begin
      if l_iso is not null then
         l_period.months := ',' || to_number(substr(l_iso, 7, 2)) || ',';
         l_period.month_day := to_number(substr(l_iso, 10, 2));
      elsif regexp_like(l_text, ' (' || replace(c_months, ' ', '|') || ') ') then
         for i in 1 .. 12 loop
            l_name := regexp_substr(c_months, '[^ ]+', 1, i);
            -- "May" is more often a verb.
            if instr(l_text, ' ' || l_name || ' ') > 0
               and (l_name <> 'may'
                    or regexp_like(l_text, '( in| of| last|[[:digit:]](st|nd|rd|th)?) may | may [[:digit:]]'))
            then
               l_period.months := coalesce(l_period.months, ',') || i || ',';
            end if;
         end loop;
         l_period.month_day := to_number(regexp_substr(l_text, ' ([0123]?[[:digit:]])(st|nd|rd|th)? ', 1, 1, 'c', 1));
      end if;
      if l_period.months is not null then
         l_period.in_year := to_number(regexp_substr(l_text, ' ([12][[:digit:]]{3})[ -]', 1, 1, 'c', 1));
      end if;
      return l_period;
   end named_period;

   function entry(p_id in number, p_score in number, p_max_length in number) return json_object_t is
      l_entry json_object_t := json_object_t();
   begin
      for l_row in (select m.role, m.message, m.created from cb_chatbot_conversations m where m.id = p_id) loop
         l_entry.put('id', p_id);
         l_entry.put('role', l_row.role);
         cb_json.put_text(l_entry, 'message', cb_text.shortened(l_row.message, p_max_length));
         l_entry.put('created', cb_text.iso_time(l_row.created));
         l_entry.put('score', round(p_score, 6));
      end loop;
      return l_entry;
   end entry;

   function has_summarized(p_thread_id in number) return boolean is
      l_count pls_integer;
   begin
      select count(*)
        into l_count
        from dual
       where exists (
                select null from cb_chatbot_conversations m where m.thread_id = p_thread_id and m.is_summarized = 'Y'
             );
      return l_count > 0;
   end has_summarized;

   function search(
      p_thread_id  in number,
      p_query      in clob,
      p_embedding  in vector,
      p_limit      in number,
      p_before_id  in number default null,
      p_max_length in number default null
   ) return json_array_t is
      l_before_id constant number := coalesce(p_before_id, c_no_limit);
      l_depth     constant pls_integer := greatest(p_limit, c_shortlist);
      l_limit     constant pls_integer := p_limit;
      l_model     constant varchar2(2000) := cb_embedding.model();
      l_period    t_period;
      l_matches   clob;
      l_found     json_array_t := json_array_t();
   begin
      if p_limit = 0 or not has_summarized(p_thread_id) then
         return l_found;
      end if;
      l_matches := cb_keyword_search.match_messages(p_thread_id, p_query);
      if l_matches = '[]' and p_embedding is null then
         return l_found;
      end if;
      l_period := named_period(p_query);

      -- Similarity and keyword score are each standardized over the thread and then mixed. An answer often sits next
      -- to the message that matches, so a message borrows from its neighbours and from the best of its day. It also
      -- gains when it was written in a month that the question names, and more on the day or just after it.
      -- Longer messages tend to hold more facts; that bonus is bounded, or long replies would always win.
      for l_row in (
         with messages as (
            select m.id, trunc(sys_extract_utc(m.created)) as written, m.token_estimate,
                   case
                      when m.embedding_model = l_model
                      then 1d - vector_distance(m.message_embedding, p_embedding, cosine)
                   end as similarity
              from cb_chatbot_conversations m
             where m.thread_id = p_thread_id
               and m.is_summarized = 'Y'
               and m.is_replaced = 'N'
               and m.id < l_before_id
             order by m.id -- Keeps this a step of its own, so that the vectors go no further.
         ),
         matches as (
            select k.id, to_binary_double(k.score) as score
              from json_table(l_matches, '$[*]' columns (id number path '$.id', score number path '$.score')) k
         ),
         -- A full join is never a nested loop, which the stale statistics of a new thread would otherwise invite.
         evidence as (
            select m.id, m.written, m.token_estimate, m.similarity, coalesce(k.score, 0d) as keywords
              from messages m
              full join matches k on k.id = m.id
         ),
         spread as (
            select avg(e.similarity) as mean_similarity, avg(e.keywords) as mean_keywords,
                   c_similarity_weight / nullif(stddev(e.similarity), 0d) as similarity_unit,
                   c_keyword_weight / nullif(stddev(e.keywords), 0d) as keyword_unit
              from evidence e
         ),
         standardized as (
            select e.id, e.written, e.token_estimate,
                   coalesce((e.similarity - s.mean_similarity) * s.similarity_unit, 0d)
                   + coalesce((e.keywords - s.mean_keywords) * s.keyword_unit, 0d) as own
              from spread s
             cross join evidence e
             order by e.written, e.id -- The next step's order, and keeps this one from being worked out five times.
         ),
         shortlist as (
            select s.id, s.written, s.token_estimate, s.own,
                   s.own
                   + c_previous_share * coalesce(lag(s.own, 1) over (partition by s.written order by s.id), 0d)
                   + c_next_share * coalesce(lead(s.own, 1) over (partition by s.written order by s.id), 0d)
                   + c_two_away_share * coalesce(lag(s.own, 2) over (partition by s.written order by s.id), 0d)
                   + c_two_away_share * coalesce(lead(s.own, 2) over (partition by s.written order by s.id), 0d)
                   + case
                        when l_period.months is null
                             or instr(l_period.months, ',' || extract(month from s.written) || ',') = 0
                             or extract(year from s.written) <> l_period.in_year
                           then 0d
                        when extract(day from s.written) - l_period.month_day between 0 and c_days_after
                           then c_day_bonus
                        else c_month_bonus
                     end as score
              from standardized s
             where s.id is not null
             order by 5 desc, 1 desc
             fetch first l_depth rows only
         ),
         sized as (
            select s.id, s.written, s.own, s.score, ln(to_binary_double(s.token_estimate) + 1d) as bulk_size
              from shortlist s
         ),
         weighed as (
            select s.id, s.score + c_best_of_day_share * max(s.own) over (partition by s.written) as score,
                   (s.bulk_size - avg(s.bulk_size) over ()) / nullif(stddev(s.bulk_size) over (), 0d) as weight
              from sized s
         )
         select w.id, w.score + c_length_weight * least(greatest(coalesce(w.weight, 0d), -1d), 1d) as score
           from weighed w
          order by 2 desc, 1 desc
          fetch first l_limit rows only
      ) loop
         l_found.append(entry(l_row.id, cast(l_row.score as number), p_max_length));
      end loop;
      return l_found;
   end search;

   function nearest(p_thread_id in number, p_embedding in vector, p_limit in number) return json_array_t is
      l_limit constant pls_integer := p_limit;
      l_model constant varchar2(2000) := cb_embedding.model();
      l_found json_array_t := json_array_t();
   begin
      if p_embedding is null then
         return l_found;
      end if;
      for l_row in (
         select m.id, vector_distance(m.message_embedding, p_embedding, cosine) as distance
           from cb_chatbot_conversations m
          where m.thread_id = p_thread_id
            and m.is_summarized = 'Y'
            and m.is_replaced = 'N'
            and m.message_embedding is not null
            and m.embedding_model = l_model
          order by distance, m.id desc
          fetch first l_limit rows only
      ) loop
         l_found.append(entry(l_row.id, 1 - cast(l_row.distance as number), null));
      end loop;
      return l_found;
   end nearest;

   function line(p_created in varchar2, p_role in varchar2, p_message in clob) return clob is
   begin
      return to_clob('[' || substr(p_created, 1, 10) || '] ' || p_role || ': ') || p_message;
   end line;

   function transcript(p_messages in json_array_t) return clob is
      l_json    constant clob := p_messages.to_clob();
      l_message json_object_t;
      l_text    clob;
   begin
      for l_row in (
         select j.place, j.created
           from json_table(
                   l_json, '$[*]'
                   columns (place for ordinality, id number path '$.id', created varchar2(30) path '$.created')
                ) j
          order by j.created, j.id
      ) loop
         l_message := cb_json.object_at(p_messages, l_row.place - 1);
         l_text := cb_text.paragraphs(
            l_text, line(l_row.created, l_message.get_string('role'), cb_json.text_of(l_message, 'message'))
         );
      end loop;
      return l_text;
   end transcript;

end cb_message_search;
/
