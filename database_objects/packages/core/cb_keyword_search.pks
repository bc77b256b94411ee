create or replace package cb_keyword_search authid definer as
   -- Internal. Scores the rows of cb_postings against a question by BM25. It sees the transaction's own rows.

   -- The best 100 rows that hold any of the question's terms, best first, as a JSON array of id and score.
   -- Scores are positive, and compare only within one result.

   -- Among the thread's summarized messages that are not replaced.
   function match_messages(p_thread_id in number, p_query in clob) return clob;

   -- Among the chatbot's cb_document_chunks, by search_text, but not those of p_closed, a JSON array of document ids.
   -- Each also has:
   --    lead   its score in standard deviations of all rows' scores, marked down if it holds few of the terms,
   --           and up if they are not in the Latin script
   --    exact  2 if it holds a rare code from the question; 1 for a rare name, or a rare word with most of the others
   -- With p_sample, from sample_passages, and `deploy --vector-index`, only some rows are scored.
   function match_passages(
      p_chatbot_id in number,
      p_query      in clob,
      p_closed     in clob default null,
      p_sample     in clob default null
   ) return clob;

   -- {passages, mean_length, ids}, with the ids of about p_size of the chatbot's p_passages. NULL if none was drawn.
   function sample_passages(p_chatbot_id in number, p_passages in number, p_size in number) return clob;
end cb_keyword_search;
/
