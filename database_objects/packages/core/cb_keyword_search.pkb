create or replace package body cb_keyword_search as

   c_query_bytes constant pls_integer := 4000;
   -- BM25's usual k1 and b: how soon a term's repeats stop counting, and how much a long row is marked down.
   c_saturation  constant binary_double := 1.2d;
   c_length_bias constant binary_double := 0.75d;
   c_row_cost    constant binary_double := c_saturation * (1d - c_length_bias);
   -- A term is rare if no more than this share of the rows hold it, or this many.
   c_rare_share  constant binary_double := 0.05d;
   c_rare_rows   constant binary_double := 3d;
   -- A row's keywords count in full once it holds this many of the question's terms. One alone is often chance.
   c_enough      constant binary_double := 3d;
   c_most        constant binary_double := 0.6d;
   -- An English model can hardly read other scripts, so there keywords count about as much as its vectors do.
   c_non_latin   constant binary_double := 2.5d;
{% if vector_index %}
   -- Given a sample, a search reads this many postings of its rarest terms, and scores the 300 rows that lead there.
   c_postings    constant binary_double := 30000d;
{% endif %}

   function best(p_kind in varchar2, p_scope in number, p_query in clob, p_closed in clob, p_sample in clob)
      return clob
   is
      l_query       constant varchar2(4000) := cb_text.head(p_query, c_query_bytes);
      l_terms       constant clob := cb_terms.of_text(l_query);
      l_names       constant clob :=
         case p_kind when cb_keyword_index.c_passage then cb_terms.of_names(l_query) else to_clob('[]') end;
      l_closed      constant clob := coalesce(p_closed, to_clob('[]'));
      l_rows        binary_double;
      l_mean_length binary_double;
      l_length_cost binary_double;
      l_matches     clob;
   begin
      if p_sample is null then
         select to_binary_double(count(*)), avg(p.row_length)
           into l_rows, l_mean_length
           from cb_postings p
          where p.scope = p_scope
            and p.kind = p_kind
            and p.term = cb_keyword_index.c_every_row;
      else
         l_rows := cb_json.parse_object(p_sample).get_number('passages');
         l_mean_length := cb_json.parse_object(p_sample).get_number('mean_length');
      end if;
      l_length_cost := c_saturation * c_length_bias / greatest(l_mean_length, 1d);

      with first_terms as (
         select t.term
           from json_table(l_terms, '$[*]' columns (place for ordinality, term varchar2(160) path '$')) t
          group by t.term
          order by min(t.place)
          fetch first 64 rows only
      ),
      -- All that depends on the term alone is worked out here, and not for each of its postings.
      terms as (
         select t.term, h.holders, sum(1d) over () as asked,
                ln((l_rows + 1d) / (h.holders + 0.5d)) * (c_saturation + 1d) as rarity,
                case when lengthb(t.term) >= 2 * length(t.term) then c_non_latin end as weight,
                case
                   when h.holders > greatest(c_rare_rows, c_rare_share * l_rows) then null
                   when length(t.term) < 3 then 0
                   when regexp_like(t.term, '[[:digit:]].*[[:alpha:]]|[[:alpha:]].*[[:digit:]]|[[:digit:]]{5}') then 2
                   when t.term in (select n.term
                                     from json_table(l_names, '$[*]' columns (term varchar2(160) path '$')) n) then 1
                   else 0
                end as rare_kind
           from first_terms t
          cross apply (
             select to_binary_double(count(*)) as holders
               from cb_postings p
              where p.scope = p_scope
                and p.kind = p_kind
                and p.term = t.term
          ) h
      ),
{% if vector_index %}
      leaders as (
         select h.row_id
           from (select t.term, t.rarity, t.holders, sum(t.holders) over (order by t.holders, t.term) as postings
                   from terms t
                  where p_sample is not null) t
          cross apply (
             select p.row_id, p.frequency, p.row_length
               from cb_postings p
              where p.scope = p_scope
                and p.kind = p_kind
                and p.term = t.term
              order by p.row_id
          ) h
          where t.postings <= c_postings or t.postings - t.holders < 300d
          group by h.row_id
          order by sum(t.rarity * h.frequency / nullif(h.frequency + c_row_cost + l_length_cost * h.row_length, 0d)) desc,
                   h.row_id desc
          fetch first 300 rows only
      ),
      -- A leader stands for itself, and a row of the sample for its share of all rows.
      chosen as (
         select r.row_id, min(r.stands_for) as stands_for
           from (select l.row_id, 1d as stands_for from leaders l
                 union all
                 select s.id, l_rows / sum(1d) over ()
                   from json_table(p_sample, '$.ids[*]' columns (id number path '$')) s) r
          group by r.row_id
      ),
{% endif %}
      hits as (
         select h.row_id, h.frequency, h.row_length, t.asked, t.rarity, t.weight, t.rare_kind, 1d as stands_for
           from terms t
          -- The order makes the embedded database read each term's postings through the index, even with stale statistics.
          cross apply (
             select p.row_id, p.frequency, p.row_length
               from cb_postings p
              where p.scope = p_scope
                and p.kind = p_kind
                and p.term = t.term
              order by p.row_id
          ) h
{% if vector_index %}
          where p_sample is null
         union all
         select c.row_id, h.frequency, h.row_length, t.asked, t.rarity, t.weight, t.rare_kind, c.stands_for
           from chosen c
          cross apply (
             select p.term, p.frequency, p.row_length
               from cb_postings p
              where p.row_id = c.row_id
                and p.kind = p_kind
              order by p.term
          ) h
           join terms t on t.term = h.term
{% endif %}
      ),
      matches as (
         select h.row_id, sum(1d) as held, max(h.asked) as asked, max(h.weight) as weight, max(h.rare_kind) as rare_kind,
                max(h.stands_for) as stands_for,
                sum(h.rarity * h.frequency / nullif(h.frequency + c_row_cost + l_length_cost * h.row_length, 0d)) as score
           from hits h
          group by h.row_id
      ),
      open_matches as (
         select m.row_id, m.held, m.asked, m.weight, m.rare_kind, m.stands_for, m.score
           from matches m
          where m.row_id not in (select c.id
                                   from json_table(l_closed, '$[*]' columns (id number path '$')) x
                                   join cb_document_chunks c on c.document_id = x.id)
      ),
      spread as (
         select sqrt(greatest(
                   sum(m.stands_for * m.score * m.score) / l_rows - power(sum(m.stands_for * m.score) / l_rows, 2), 0d
                )) as deviation
           from open_matches m
      ),
      best_rows as (
         select m.row_id, m.score,
                coalesce(
                   m.weight,
                   case
                      when m.rare_kind > 0 or m.held >= least(m.asked, c_enough) then 1d
                      else power(m.held / least(m.asked, c_enough), 2)
                   end
                ) as trust,
                case
                   when m.rare_kind > 0 then m.rare_kind
                   when m.rare_kind = 0 and m.held >= c_most * m.asked then 1
                   else 0
                end as exactness
           from open_matches m
          where m.stands_for = 1d
          order by m.score desc, m.row_id desc
          fetch first 100 rows only
      )
      select json_arrayagg(
                json_object(
                   'id' value b.row_id,
                   'score' value cast(b.score as number),
                   'lead' value cast(b.trust * b.score / greatest(s.deviation, 0.1d) as number),
                   'exact' value b.exactness
                )
                order by b.score desc, b.row_id desc returning clob
             )
        into l_matches
        from best_rows b
       cross join spread s;
      return coalesce(l_matches, to_clob('[]'));
   end best;

   function match_messages(p_thread_id in number, p_query in clob) return clob is
   begin
      return best(cb_keyword_index.c_message, p_thread_id, p_query, null, null);
   end match_messages;

   function match_passages(
      p_chatbot_id in number,
      p_query      in clob,
      p_closed     in clob default null,
      p_sample     in clob default null
   ) return clob is
   begin
      return best(cb_keyword_index.c_passage, p_chatbot_id, p_query, p_closed, p_sample);
   end match_passages;

   function sample_passages(p_chatbot_id in number, p_passages in number, p_size in number) return clob is
      l_step   constant number := ceil(p_passages / p_size);
      l_length number;
      l_ids    clob;
      l_sample json_object_t := json_object_t();
   begin
      select cast(avg(p.row_length) as number), json_arrayagg(p.row_id returning clob)
        into l_length, l_ids
        from cb_postings p
       where p.scope = p_chatbot_id
         and p.kind = cb_keyword_index.c_passage
         and p.term = cb_keyword_index.c_every_row
         and mod(p.row_id, l_step) = 0;
      if l_length is null then
         return null;
      end if;
      l_sample.put('passages', p_passages);
      l_sample.put('mean_length', l_length);
      l_sample.put('ids', cb_json.parse_array(l_ids));
      return l_sample.to_clob();
   end sample_passages;

end cb_keyword_search;
/
