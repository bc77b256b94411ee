create or replace package body cb_keyword_index as

   c_message     constant varchar2(1) := 'M';
   c_passage     constant varchar2(1) := 'P';
   c_every_row   constant varchar2(1) := '*';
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

   procedure remove_row(p_kind in varchar2, p_id in number) is
   begin
      delete from cb_postings p where p.row_id = p_id and p.kind = p_kind;
   end remove_row;

   procedure add_row(p_kind in varchar2, p_id in number, p_scope in number, p_text in clob) is
      l_terms constant clob := cb_terms.of_text(p_text);
   begin
      insert into cb_postings (kind, row_id, scope, term, frequency, row_length)
      select p_kind, p_id, p_scope, f.term, f.frequency, sum(f.frequency) over ()
        from (select t.term, sum(1d) as frequency
                from json_table(l_terms, '$[*]' columns (term varchar2(160) path '$')) t
               group by t.term
              union all
              select c_every_row, 0d from dual) f;
   end add_row;

   procedure add_message(p_id in number, p_thread_id in number, p_text in clob) is
   begin
      remove_row(c_message, p_id);
      add_row(c_message, p_id, p_thread_id, p_text);
   end add_message;

   procedure add_new_passage(p_id in number, p_chatbot_id in number, p_text in clob) is
   begin
      add_row(c_passage, p_id, p_chatbot_id, p_text);
   end add_new_passage;

   procedure add_passage(p_id in number, p_chatbot_id in number, p_text in clob) is
   begin
      remove_row(c_passage, p_id);
      add_new_passage(p_id, p_chatbot_id, p_text);
   end add_passage;

   procedure remove_message(p_id in number) is
   begin
      remove_row(c_message, p_id);
   end remove_message;

   procedure remove_passage(p_id in number) is
   begin
      remove_row(c_passage, p_id);
   end remove_passage;

   -- The rows are locked, so that none is erased between being read and being indexed.
   procedure fill_messages(p_first_id in number, p_last_id in number) is
   begin
      for l_row in (
         select m.id, m.thread_id, m.message
           from cb_chatbot_conversations m
          where m.id between p_first_id and p_last_id
            and m.is_summarized = 'Y'
            and m.is_replaced = 'N'
            for update
      ) loop
         add_message(l_row.id, l_row.thread_id, l_row.message);
      end loop;
   end fill_messages;

   procedure fill_passages(p_first_id in number, p_last_id in number) is
   begin
      for l_row in (
         select c.id, c.chatbot_id, c.search_text
           from cb_document_chunks c
          where c.id between p_first_id and p_last_id
            for update
      ) loop
         add_passage(l_row.id, l_row.chatbot_id, l_row.search_text);
      end loop;
   end fill_passages;

   function best(p_kind in varchar2, p_scope in number, p_query in clob, p_closed in clob) return clob is
      l_query       constant varchar2(4000) := cb_text.head(p_query, c_query_bytes);
      l_terms       constant clob := cb_terms.of_text(l_query);
      l_names       constant clob := case p_kind when c_passage then cb_terms.of_names(l_query) else to_clob('[]') end;
      l_closed      constant clob := coalesce(p_closed, to_clob('[]'));
      l_rows        binary_double;
      l_length_cost binary_double;
      l_matches     clob;
   begin
      select to_binary_double(count(*)), c_saturation * c_length_bias / greatest(avg(p.row_length), 1d)
        into l_rows, l_length_cost
        from cb_postings p
       where p.scope = p_scope
         and p.kind = p_kind
         and p.term = c_every_row;

      with first_terms as (
         select t.term
           from json_table(l_terms, '$[*]' columns (place for ordinality, term varchar2(160) path '$')) t
          group by t.term
          order by min(t.place)
          fetch first 64 rows only
      ),
      -- All that depends on the term alone is worked out here, and not for each of its postings.
      terms as (
         select t.term, sum(1d) over () as asked,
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
      matches as (
         select h.row_id, sum(1d) as held, max(t.asked) as asked, max(t.weight) as weight, max(t.rare_kind) as rare_kind,
                sum(t.rarity * h.frequency / nullif(h.frequency + c_row_cost + l_length_cost * h.row_length, 0d)) as score
           from terms t
          -- Ordered, so that each term's postings are read by themselves, through the index, even when statistics are stale.
          cross apply (
             select p.row_id, p.frequency, p.row_length
               from cb_postings p
              where p.scope = p_scope
                and p.kind = p_kind
                and p.term = t.term
              order by p.row_id
          ) h
          group by h.row_id
      ),
      open_matches as (
         select m.row_id, m.held, m.asked, m.weight, m.rare_kind, m.score
           from matches m
          where m.row_id not in (select c.id
                                   from json_table(l_closed, '$[*]' columns (id number path '$')) x
                                   join cb_document_chunks c on c.document_id = x.id)
      ),
      spread as (
         select sqrt(greatest(sum(m.score * m.score) / l_rows - power(sum(m.score) / l_rows, 2), 0d)) as deviation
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
      return best(c_message, p_thread_id, p_query, null);
   end match_messages;

   function match_passages(p_chatbot_id in number, p_query in clob, p_closed in clob default null) return clob is
   begin
      return best(c_passage, p_chatbot_id, p_query, p_closed);
   end match_passages;

end cb_keyword_index;
/
