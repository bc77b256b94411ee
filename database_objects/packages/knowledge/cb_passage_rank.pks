create or replace package cb_passage_rank authid definer as
   -- Internal. Orders a chatbot's passages by how well they suit a question. Read-only.

   type t_query is record (
      chatbot_id       number,
      text             clob,
      -- Vectors of today's model. With none, keywords alone decide.
      embedding        vector,
      -- The exchange before the question, which helps where the question says little.
      earlier_text     clob,
      earlier_question vector,
      earlier_reply    vector,
      user_groups      varchar2(4000)
   );

   -- What is known of a search before any passage is ranked.
   type t_field is record (
      passages  number,
      -- A JSON array of the ids of the documents that the caller may not read; NULL when there are none.
      closed    clob,
      -- From cb_keyword_search.sample_passages, to tell how scores are spread. NULL when all passages are scored.
      sampled   clob,
      -- As cb_keyword_search.match_passages gives them: for the question, and if that is short for the one before.
      matches   clob,
      earlier   clob,
      model     varchar2(2000),
      -- The cosine that this model gives to texts with nothing in common.
      unrelated number
   );

   -- These two return [{id, score}], best first.

   -- Adds up each passage's scores, in standard deviations.
   function by_scores(p_query in t_query, p_field in t_field, p_limit in number) return clob;

   -- Reciprocal Rank Fusion, of the question alone.
   function by_ranks(p_query in t_query, p_field in t_field, p_limit in number) return clob;
end cb_passage_rank;
/
