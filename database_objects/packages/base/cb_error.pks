create or replace package cb_error authid definer as
   -- Every error that the packages raise. Each message names the object and says what to do next.

   -- An unknown chatbot, model, message, document, note or tool call, or one that is another user's.
   c_not_found constant pls_integer := -20101;
   e_not_found exception;
   pragma exception_init(e_not_found, -20101);

   c_invalid_input constant pls_integer := -20102;
   e_invalid_input exception;
   pragma exception_init(e_invalid_input, -20102);

   -- Past one of cb_limit's limits, or the model's context.
   c_too_large constant pls_integer := -20103;
   e_too_large exception;
   pragma exception_init(e_too_large, -20103);

   -- The provider could not be reached, answered with an error, or sent what is not a reply.
   c_provider_failed constant pls_integer := -20104;
   e_provider_failed exception;
   pragma exception_init(e_provider_failed, -20104);

   c_provider_timeout constant pls_integer := -20105;
   e_provider_timeout exception;
   pragma exception_init(e_provider_timeout, -20105);

   -- The model gave no usable answer: nothing, an unfinished summary, or twice one that would not do.
   c_no_reply constant pls_integer := -20106;
   e_no_reply exception;
   pragma exception_init(e_no_reply, -20106);

   c_budget_exceeded constant pls_integer := -20107;
   e_budget_exceeded exception;
   pragma exception_init(e_budget_exceeded, -20107);

   -- A tool ended the caller's transaction. On Oracle, what it committed cannot be undone.
   c_tool_committed constant pls_integer := -20108;
   e_tool_committed exception;
   pragma exception_init(e_tool_committed, -20108);

   -- Another transaction holds the user's notes or a live turn's conversation, or a call could not be counted.
   c_busy constant pls_integer := -20109;
   e_busy exception;
   pragma exception_init(e_busy, -20109);

   c_embedding_failed constant pls_integer := -20110;
   e_embedding_failed exception;
   pragma exception_init(e_embedding_failed, -20110);

   -- A step that is not open to the caller, such as deciding a tool call that no longer waits.
   c_not_allowed constant pls_integer := -20111;
   e_not_allowed exception;
   pragma exception_init(e_not_allowed, -20111);

   -- A request id that an earlier turn used for another message.
   c_request_reused constant pls_integer := -20112;
   e_request_reused exception;
   pragma exception_init(e_request_reused, -20112);

   -- The console was asked to change what somebody else has changed meanwhile.
   c_conflict constant pls_integer := -20113;
   e_conflict exception;
   pragma exception_init(e_conflict, -20113);

   -- Raises the error, with the message cut to what Oracle takes.
   procedure fail(p_code in pls_integer, p_message in varchar2);

   -- The first error of SQLERRM or of the error stack, without its "ORA-20101: ". SQLERRM holds only 512 bytes.
   function reason(p_sqlerrm in varchar2) return varchar2;
end cb_error;
/
