create or replace package body cb_passage_search as

   -- How many of the best passages are tried against the floor.
   c_depth        constant pls_integer := 50;
   -- The more passages there are, the nearer one comes by chance. So the floor rises from one figure to the other.
   c_least_floor  constant number := 0.15;
   c_most_floor   constant number := 0.25;
   c_few          constant number := 30;
   c_many         constant number := 2000;
   -- A question of no more terms than this is helped by the keywords of the one before.
   c_short        constant pls_integer := 4;
{% if vector_index %}
   c_sample       constant pls_integer := 500;
   -- Up to this many passages, it is as quick to score the keywords of them all.
   c_large        constant pls_integer := 20000;
{% endif %}

   function field_of(p_query in cb_passage_rank.t_query, p_passages in number, p_terms in number)
      return cb_passage_rank.t_field
   is
      l_closed clob;
      l_sample clob;
      l_field  cb_passage_rank.t_field;
   begin
      select json_arrayagg(d.id returning clob)
        into l_closed
        from cb_documents d
       where d.chatbot_id = p_query.chatbot_id
         and d.audience is not null
         and cb_audience.admits(d.audience, p_query.user_groups) = 'N';
      l_field.passages := p_passages;
      l_field.closed := l_closed;
{% if vector_index %}
      -- An approximate search would choose its candidates before it left out the closed ones.
      if p_passages > c_sample and l_closed is null then
         l_field.sampled := cb_keyword_search.sample_passages(p_query.chatbot_id, p_passages, c_sample);
         l_sample := case when p_passages > c_large then l_field.sampled end;
      end if;
{% endif %}
      l_field.matches := cb_keyword_search.match_passages(p_query.chatbot_id, p_query.text, l_closed, l_sample);
      if p_terms <= c_short and p_query.earlier_text is not null then
         l_field.earlier := cb_keyword_search.match_passages(p_query.chatbot_id, p_query.earlier_text, l_closed, l_sample);
      end if;
      l_field.model := cb_embedding.model();
      l_field.unrelated := coalesce(cb_embedding.unrelated_similarity(), 0);
      return l_field;
   end field_of;

   function ranked(
      p_query   in cb_passage_rank.t_query,
      p_field   in cb_passage_rank.t_field,
      p_ranking in varchar2,
      p_limit   in number
   ) return clob is
{% if hybrid_index %}
      l_restricted number;
   begin
      -- That index cannot leave documents out before its limit.
      select count(d.audience) into l_restricted from cb_documents d where d.chatbot_id = p_query.chatbot_id;
      if l_restricted = 0 then
         return cb_hybrid_index.search(p_query.chatbot_id, cb_text.head(p_query.text, 4000));
      end if;
{% else %}
   begin
{% endif %}
      if p_ranking = 'RRF' then
         return cb_passage_rank.by_ranks(p_query, p_field, p_limit);
      end if;
      return cb_passage_rank.by_scores(p_query, p_field, p_limit);
   end ranked;

   function usual_floor(p_field in cb_passage_rank.t_field) return number is
      l_size constant number := least(greatest(ln(p_field.passages / c_few) / ln(c_many / c_few), 0), 1);
   begin
      return p_field.unrelated + (1 - p_field.unrelated) * (c_least_floor + (c_most_floor - c_least_floor) * l_size);
   end usual_floor;

   function search(p_query in cb_passage_rank.t_query, p_limit in number) return json_array_t is
      l_found       json_array_t := json_array_t();
      l_floor       number;
      l_ranking     cb_chatbots.knowledge_ranking%type;
      l_passages    number;
      l_field       cb_passage_rank.t_field;
      l_ranked      clob;
      l_terms       number;
      l_entry       json_object_t;
   begin
      select b.knowledge_min_similarity, b.knowledge_ranking,
             (select count(*) from cb_document_chunks c where c.chatbot_id = b.id)
        into l_floor, l_ranking, l_passages
        from cb_chatbots b
       where b.id = p_query.chatbot_id;
      if l_passages = 0 or p_limit = 0 or (coalesce(l_floor, 0) > -1 and cb_small_talk.matches(p_query.text)) then
         return l_found;
      end if;
      l_terms := cb_json.parse_array(cb_terms.of_text(cb_text.head(p_query.text, 200))).get_size();
      l_field := field_of(p_query, l_passages, l_terms);
      l_floor := coalesce(l_floor, usual_floor(l_field));
      l_ranked := ranked(p_query, l_field, l_ranking, greatest(p_limit, c_depth));

      for l_hit in (
         select h.id, max(h.score) as score, max(h.exactness) as exactness
           from (select r.id, r.place, r.score, null as exactness
                   from json_table(l_ranked, '$[*]' columns (
                           place for ordinality, id number path '$.id', score number path '$.score'
                        )) r
                 union all
                 select k.id, null, null, k.exactness
                   from json_table(l_field.matches, '$[*]' columns (
                           id number path '$.id', exactness number path '$.exact'
                        )) k
                  where k.exactness > 0) h
          group by h.id
         having max(h.place) is not null
          order by max(h.place)
      ) loop
         exit when l_found.get_size() >= p_limit;
         -- The chatbot and the audience are checked again, so that no index, and no change meanwhile, lets text through.
         for l_row in (
            select d.title, d.url, c.section, c.page, c.chunk_number, c.chunk_text,
                   cast(1 - vector_distance(v.embedding, p_query.embedding, cosine) as number) as similarity,
                   cast(1 - vector_distance(v.embedding, p_query.earlier_question, cosine) as number) as to_earlier,
                   cast(1 - vector_distance(v.embedding, p_query.earlier_reply, cosine) as number) as to_reply
              from cb_document_chunks c
              join cb_documents d on d.id = c.document_id
              left join cb_document_chunks v on v.id = c.id and v.embedding_model = l_field.model
             where c.id = l_hit.id
               and d.chatbot_id = p_query.chatbot_id
               and (d.audience is null or cb_audience.admits(d.audience, p_query.user_groups) = 'Y')
         ) loop
            -- A follow-up is let half way under the floor, for a passage that the exchange before it was about.
            if l_row.similarity is null or l_row.similarity >= l_floor or l_hit.exactness > 0
               or ((l_row.to_earlier >= l_floor or l_row.to_reply >= l_floor)
                   and (l_terms <= 1 or l_row.similarity >= (l_floor + l_field.unrelated) / 2))
            then
               l_entry := json_object_t();
               l_entry.put('title', l_row.title);
               l_entry.put('text', l_row.chunk_text);
               l_entry.put('position', l_row.chunk_number);
               l_entry.put('score', round(l_hit.score, 6));
               l_entry.put('similarity', round(l_row.similarity, 4));
               if l_row.url is not null then
                  l_entry.put('url', l_row.url);
               end if;
               if l_row.section is not null then
                  l_entry.put('section', l_row.section);
               end if;
               if l_row.page is not null then
                  l_entry.put('page', l_row.page);
               end if;
               l_found.append(l_entry);
            end if;
         end loop;
      end loop;
      return l_found;
   end search;

   function search_text(p_chatbot_id in number, p_text in clob, p_user_groups in varchar2, p_limit in number)
      return json_array_t
   is
      l_query cb_passage_rank.t_query;
   begin
      if cb_text.is_blank(p_text) then
         return json_array_t();
      end if;
      l_query.chatbot_id := p_chatbot_id;
      l_query.text := p_text;
      l_query.embedding := cb_embedding.try_embed(p_text, 'cb_knowledge');
      l_query.user_groups := p_user_groups;
      return search(l_query, p_limit);
   end search_text;

   function search_turn(p_thread in cb_thread.t_thread, p_question in cb_chatbot_conversations%rowtype)
      return json_array_t
   is
      l_model constant varchar2(2000) := cb_embedding.model();
      l_query cb_passage_rank.t_query;
   begin
      l_query.chatbot_id := p_thread.chatbot_id;
      l_query.text := p_question.message;
      l_query.user_groups := p_thread.access_groups;
      if p_question.embedding_model = l_model then
         l_query.embedding := p_question.message_embedding;
      else
         l_query.embedding := cb_embedding.try_embed(p_question.message, 'cb_knowledge');
      end if;
      for l_row in (
         select m.role, m.message, m.message_embedding, m.embedding_model
           from cb_chatbot_conversations m
          where m.thread_id = p_thread.id
            and m.id < p_question.id
            and m.is_replaced = 'N'
          order by m.id desc
          fetch first 2 rows only
      ) loop
         if l_row.role = 'user' then
            l_query.earlier_text := l_row.message;
         end if;
         if l_row.embedding_model = l_model and l_row.role = 'user' then
            l_query.earlier_question := l_row.message_embedding;
         elsif l_row.embedding_model = l_model then
            l_query.earlier_reply := l_row.message_embedding;
         end if;
      end loop;
      return search(l_query, c_passages);
   end search_turn;

   function cited(p_passage in json_object_t) return clob is
   begin
      return to_clob('[' || p_passage.get_string('title'))
             || case when p_passage.has('section') then ' > ' || p_passage.get_string('section') end
             || case when p_passage.has('page') then ', page ' || p_passage.get_number('page') end
             || ']' || chr(10) || p_passage.get_string('text');
   end cited;

end cb_passage_search;
/
