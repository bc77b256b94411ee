create or replace package body cb_keyword_index as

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

end cb_keyword_index;
/
