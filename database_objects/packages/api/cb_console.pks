create or replace package cb_console authid definer as
   -- The owner's console: one JSON request in, one JSON answer out. It shows every user's conversations and every
   -- document, and asks nobody who they are. So `deploy --grant-to` does not grant it, and whoever calls it must first
   -- have made sure that the person is an owner. Nothing here commits, and a request that fails changes nothing.
   --
   -- A request is an object with an "action" and these keys:
   --    overview          days
   --    review            kind (DISLIKED, FAILED or NO_SOURCE), done, offset. Ask again while it says is_sorting
   --    topic             id, done, offset
   --    explain           item_id
   --    mark_topic        id, last_id, done, muted
   --    documents         filter, offset
   --    document          id
   --    save_document     title, content, audience, url; for one that exists, before: what "document" gave
   --    remove_document   before
   --    add_file          filename, documents [{title, content}], audience, replace
   --    try_question      question, groups, calls_model
   --    workbench
   --    publish_prompt    seen_version, prompt
   --    restore_prompt    seen_version, version
   --    save_case         case; id and revision for one that exists; item_id for one made from a user's words
   --    remove_case       id, revision
   --    start_run         prompt, for a draft
   --    run_next          run_id. Answers as report does, but lists only the case that it played
   --    report            run_id
   --
   -- A failure is {"failure": {"message", "is_conflict", "log_id"}}, never an exception.
   function handle(p_request in clob, p_chatbot in varchar2, p_model in varchar2 default null) return clob;
end cb_console;
/
