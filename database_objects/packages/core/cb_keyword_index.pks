create or replace package cb_keyword_index authid definer as
   -- Internal. Writes cb_postings.

   -- Its kinds of row, and the term that each row has.
   c_message   constant varchar2(1) := 'M';
   c_passage   constant varchar2(1) := 'P';
   c_every_row constant varchar2(1) := '*';

   -- These replace a row's postings. They read no other table, so that the row's trigger can call them.
   procedure add_message(p_id in number, p_thread_id in number, p_text in clob);
   procedure add_passage(p_id in number, p_chatbot_id in number, p_text in clob);
   -- This one looks for no old postings. A plan made while the table was empty would read all of it each time.
   procedure add_new_passage(p_id in number, p_chatbot_id in number, p_text in clob);

   procedure remove_message(p_id in number);
   procedure remove_passage(p_id in number);

   -- These index the stored rows with such ids anew. An upgrade calls them for one batch after another.
   procedure fill_messages(p_first_id in number, p_last_id in number);
   procedure fill_passages(p_first_id in number, p_last_id in number);
end cb_keyword_index;
/
