create or replace package body cb_passage_rank as

   c_vector_weight  constant binary_double := 0.7d;
   c_keyword_weight constant binary_double := 0.3d;
   -- To a model, all part numbers look alike.
   c_code_weight    constant binary_double := 3d;
   -- The earlier question and reply each count least when some passage is this near to the question, and most when
   -- none is nearer than c_vague.
   c_clear          constant binary_double := 0.7d;
   c_vague          constant binary_double := 0.35d;
   c_least_earlier  constant binary_double := 0.1d;
   c_most_earlier   constant binary_double := 0.6d;
   c_earlier_words  constant binary_double := (c_least_earlier + c_most_earlier) / 2d;
   -- About the usual spread of cosines. A question with less tells the passages apart less, and so counts less.
   c_least_spread   constant binary_double := 0.07d;
{% if vector_index %}
   c_depth          constant pls_integer := 100;

   -- The passages that the index and the keywords put forward, and the sample, as [{id, sampled}]. NULL to rank them all.
   function shortlist(p_query in t_query, p_field in t_field, p_limit in number) return clob is
      l_depth   constant pls_integer := greatest(p_limit, c_depth);
      l_asked   constant vector := p_query.embedding;
      l_earlier constant vector := p_query.earlier_question;
      l_reply   constant vector := p_query.earlier_reply;
      l_list    clob;
   begin
      if p_field.sampled is null then
         return null;
      end if;
      with named as (
         select n.id, 0 as sampled
           from (select c.id from cb_document_chunks c
                  where c.chatbot_id = p_query.chatbot_id and l_asked is not null
                  order by vector_distance(c.embedding, l_asked, cosine) fetch approx first l_depth rows only) n
         union all
         select n.id, 0
           from (select c.id from cb_document_chunks c
                  where c.chatbot_id = p_query.chatbot_id and l_earlier is not null
                  order by vector_distance(c.embedding, l_earlier, cosine) fetch approx first l_depth rows only) n
         union all
         select n.id, 0
           from (select c.id from cb_document_chunks c
                  where c.chatbot_id = p_query.chatbot_id and l_reply is not null
                  order by vector_distance(c.embedding, l_reply, cosine) fetch approx first l_depth rows only) n
         union all
         select k.id, 0 from json_table(p_field.matches, '$[*]' columns (id number path '$.id')) k
         union all
         select k.id, 0 from json_table(p_field.earlier, '$[*]' columns (id number path '$.id')) k
         union all
         select s.id, 1 from json_table(p_field.sampled, '$.ids[*]' columns (id number path '$')) s
      )
      select json_arrayagg(json_object('id' value g.id, 'sampled' value g.sampled) returning clob)
        into l_list
        from (select n.id, max(n.sampled) as sampled from named n group by n.id) g;
      return l_list;
   end shortlist;
{% endif %}

   function by_scores(p_query in t_query, p_field in t_field, p_limit in number) return clob is
      l_limit     constant pls_integer := p_limit;
{% if vector_index %}
      l_shortlist constant clob := shortlist(p_query, p_field, p_limit);
{% endif %}
      l_unrelated constant binary_double := p_field.unrelated;
      l_least     constant binary_double := c_least_spread * (1d - l_unrelated);
      l_ranked    clob;
   begin
      -- The steps have no joins between them, so that stale statistics cannot spoil the plan.
      with pool as (
         select c.id, c.embedding, c.embedding_model, 1 as sampled
           from cb_document_chunks c
          where c.chatbot_id = p_query.chatbot_id
            and (p_field.closed is null
                 or c.document_id not in (select x.id
                                            from json_table(p_field.closed, '$[*]' columns (id number path '$')) x))
{% if vector_index %}
            and l_shortlist is null
         union all
         select c.id, c.embedding, c.embedding_model, s.sampled
           from json_table(l_shortlist, '$[*]' columns (id number path '$.id', sampled number path '$.sampled')) s
          cross apply (select e.id, e.embedding, e.embedding_model from cb_document_chunks e where e.id = s.id) c
{% endif %}
      ),
      distances as (
         select p.id, p.sampled,
                vector_distance(p.embedding, p_query.embedding, cosine) as asked,
                vector_distance(p.embedding, p_query.earlier_question, cosine) as earlier,
                vector_distance(p.embedding, p_query.earlier_reply, cosine) as reply
           from pool p
          where p.embedding_model = p_field.model
            and p.embedding is not null
            and p_query.embedding is not null
      ),
      spread as (
         select c_least_earlier + (c_most_earlier - c_least_earlier) * least(greatest(
                   (c_clear - (1d - min(d.asked) - l_unrelated) / (1d - l_unrelated)) / (c_clear - c_vague), 0d
                ), 1d) as earlier_weight,
                avg(case d.sampled when 1 then d.asked end) as asked_mean,
                avg(case d.sampled when 1 then d.earlier end) as earlier_mean,
                avg(case d.sampled when 1 then d.reply end) as reply_mean,
                coalesce(stddev(case d.sampled when 1 then d.asked end), 0d) as asked,
                coalesce(stddev(case d.sampled when 1 then d.earlier end), 0d) as earlier,
                coalesce(stddev(case d.sampled when 1 then d.reply end), 0d) as reply
           from distances d
      ),
      -- What a passage gains for each unit of distance by which it is nearer than the mean.
      weights as (
         select coalesce(s.asked_mean, 1d) as asked_mean, s.earlier_mean, s.reply_mean,
                c_vector_weight / greatest(s.asked, l_least) as asked,
                c_vector_weight * s.earlier_weight / greatest(s.earlier, l_least) as earlier,
                c_vector_weight * s.earlier_weight / greatest(s.reply, l_least) as reply
           from spread s
          fetch first 1 row only -- Keeps this a step of its own, which is worked out once.
      ),
      matches as (
         select k.id, k.keywords, k.exactness, 1d as weight
           from json_table(p_field.matches, '$[*]' columns (
                   id number path '$.id', keywords number path '$.lead', exactness number path '$.exact'
                )) k
         union all
         select k.id, k.keywords, k.exactness, c_earlier_words
           from json_table(p_field.earlier, '$[*]' columns (
                   id number path '$.id', keywords number path '$.lead', exactness number path '$.exact'
                )) k
      ),
      parts as (
         select d.id,
                w.asked * (w.asked_mean - d.asked)
                + coalesce(w.earlier * (w.earlier_mean - d.earlier), 0d)
                + coalesce(w.reply * (w.reply_mean - d.reply), 0d) as score
           from weights w
          cross join distances d
         union all
         select k.id, k.weight * (c_keyword_weight * k.keywords + case k.exactness when 2 then c_code_weight else 0d end)
           from matches k
      ),
      best as (
         select p.id, sum(p.score) as score from parts p group by p.id order by 2 desc, 1 fetch first l_limit rows only
      )
      select json_arrayagg(
                json_object('id' value b.id, 'score' value cast(b.score as number))
                order by b.score desc, b.id returning clob
             )
        into l_ranked
        from best b;
      return l_ranked;
   end by_scores;

   function by_ranks(p_query in t_query, p_field in t_field, p_limit in number) return clob is
      l_limit  constant pls_integer := p_limit;
      l_asked  constant vector := p_query.embedding;
      l_ranked clob;
   begin
      -- With the usual k of 60. A tie goes to the nearer vector. With no vector index, "approx" is exact; with one, it
      -- would look for the nearest before it left out the closed documents.
      with nearest as (
         select n.id, n.distance
           from (select c.id, vector_distance(c.embedding, l_asked, cosine) as distance
                   from cb_document_chunks c
                  where p_field.closed is null
                    and l_asked is not null
                    and c.chatbot_id = p_query.chatbot_id
                    and c.embedding_model = p_field.model
                  order by vector_distance(c.embedding, l_asked, cosine)
                  fetch approx first l_limit rows only) n
         union all
         select c.id, vector_distance(c.embedding, l_asked, cosine)
           from cb_document_chunks c
          where p_field.closed is not null
            and c.chatbot_id = p_query.chatbot_id
            and c.embedding_model = p_field.model
            and c.document_id not in (select x.id from json_table(p_field.closed, '$[*]' columns (id number path '$')) x)
      ),
      places as (
         select v.id, v.place, v.distance
           from (select n.id, row_number() over (order by n.distance, n.id) as place, n.distance
                   from nearest n
                  where n.distance is not null) v
          where v.place <= l_limit
         union all
         select k.id, k.place, null
           from json_table(p_field.matches, '$[*]' columns (place for ordinality, id number path '$.id')) k
      ),
      best as (
         select p.id, sum(1 / (60 + p.place)) as score, min(p.distance) as distance
           from places p
          group by p.id
          order by 2 desc, 3, 1
          fetch first l_limit rows only
      )
      select json_arrayagg(
                json_object('id' value b.id, 'score' value b.score) order by b.score desc, b.distance, b.id returning clob
             )
        into l_ranked
        from best b;
      return l_ranked;
   end by_ranks;

end cb_passage_rank;
/
