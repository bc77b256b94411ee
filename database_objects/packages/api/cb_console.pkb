create or replace package body cb_console as

   c_source  constant varchar2(10) := 'console';
   -- For how many seconds one request sorts review items.
   c_sorting constant number := 0.4;

   -- A text that must fit a column. It is refused, never cut.
   function line_of(p_request in json_object_t, p_key in varchar2) return varchar2 is
      l_text constant clob := cb_json.text_of(p_request, p_key);
   begin
      if cb_text.differs(l_text, cb_text.head(l_text, cb_limit.c_list_bytes)) then
         cb_error.fail(cb_error.c_too_large, 'The ' || p_key || ' is too long. Shorten it.');
      end if;
      return trim(cb_text.head(l_text, cb_limit.c_list_bytes));
   end line_of;

   procedure remove(p_chatbot_id in number, p_title in varchar2) is
   begin
      cb_knowledge.remove_document(p_chatbot_id, p_title);
      cb_edit.mark(p_chatbot_id, cb_edit.c_document, p_title);
   end remove;

   procedure save_document(p_chatbot_id in number, p_request in json_object_t) is
      l_title    constant varchar2(4000) := line_of(p_request, 'title');
      l_document cb_documents%rowtype;
      l_namesake cb_documents%rowtype;
   begin
      cb_limit.check_size('The title', length(l_title), cb_limit.c_title);
      cb_chatbot.lock_row(p_chatbot_id);
      l_document.source := c_source;
      if p_request.has('before') then
         l_document := cb_library.unchanged(p_chatbot_id, cb_json.object_of(p_request, 'before'));
      end if;
      if cb_text.differs(l_title, l_document.title) then
         l_namesake := cb_library.locked(p_chatbot_id, l_title);
         if l_namesake.id is not null then
            cb_error.fail(cb_error.c_invalid_input, 'Another document has this title. Choose another, or edit that one.');
         elsif l_document.id is not null then
            remove(p_chatbot_id, l_document.title);
         end if;
      end if;
      cb_knowledge.add_document(
         p_chatbot_id => p_chatbot_id,
         p_title      => l_title,
         p_content    => cb_json.text_of(p_request, 'content'),
         p_source     => l_document.source,
         -- A space removes the stored one.
         p_url        => coalesce(line_of(p_request, 'url'), ' '),
         p_audience   => coalesce(line_of(p_request, 'audience'), ' ')
      );
      cb_edit.mark(p_chatbot_id, cb_edit.c_document, l_title);
   end save_document;

   procedure remove_document(p_chatbot_id in number, p_before in json_object_t) is
      l_document cb_documents%rowtype;
   begin
      cb_chatbot.lock_row(p_chatbot_id);
      l_document := cb_library.unchanged(p_chatbot_id, p_before);
      remove(p_chatbot_id, l_document.title);
   end remove_document;

   -- A file takes the place of all that an earlier one of its name gave. With no audience given, it keeps theirs.
   procedure add_file(p_chatbot_id in number, p_request in json_object_t) is
      l_source   constant varchar2(5000) := c_source || ':' || line_of(p_request, 'filename');
      l_parts    constant json_array_t := cb_json.array_of(p_request, 'documents');
      l_titles   json_object_t := json_object_t();
      l_audience varchar2(4000);
      l_title    varchar2(4000);
      l_earlier  cb_documents%rowtype;
   begin
      cb_limit.check_size('The file''s name', length(l_source), cb_limit.c_title);
      cb_limit.check_count('The number of documents in a file', l_parts.get_size(), 1, cb_limit.c_history);
      cb_chatbot.lock_row(p_chatbot_id);
      select max(d.audience) into l_audience from cb_documents d where d.chatbot_id = p_chatbot_id and d.source = l_source;
      for i in 0 .. l_parts.get_size() - 1 loop
         l_titles.put(coalesce(line_of(cb_json.object_at(l_parts, i), 'title'), '?'), true);
      end loop;
      for l_row in (select d.title, d.source from cb_documents d where d.chatbot_id = p_chatbot_id) loop
         continue when not l_titles.has(l_row.title) and cb_text.differs(l_row.source, l_source);
         if not cb_json.is_true(p_request, 'replace') then
            cb_error.fail(cb_error.c_conflict, 'It would replace the document "' || substr(l_row.title, 1, 200) || '".');
         elsif not l_titles.has(l_row.title) then
            remove(p_chatbot_id, l_row.title);
         end if;
      end loop;
      for i in 0 .. l_parts.get_size() - 1 loop
         l_title := line_of(cb_json.object_at(l_parts, i), 'title');
         l_earlier := cb_library.locked(p_chatbot_id, l_title);
         cb_knowledge.add_document(
            p_chatbot_id => p_chatbot_id,
            p_title      => l_title,
            p_content    => cb_json.text_of(cb_json.object_at(l_parts, i), 'content'),
            p_source     => l_source,
            p_audience   => coalesce(line_of(p_request, 'audience'), case when l_earlier.id is null then l_audience end)
         );
         cb_edit.mark(p_chatbot_id, cb_edit.c_document, l_title);
      end loop;
   end add_file;

   function review(p_chatbot_id in number, p_request in json_object_t, p_offset in number) return json_object_t is
      l_is_sorting constant boolean := cb_review.catch_up(p_chatbot_id, c_sorting);
      l_result     json_object_t := cb_review_list.topics(
         p_chatbot_id, cb_json.string_of(p_request, 'kind'), cb_json.is_true(p_request, 'done'), p_offset
      ).clone();
   begin
      l_result.put('is_sorting', l_is_sorting);
      return l_result;
   end review;

   -- The id of one of this chatbot's runs.
   function run_of(p_chatbot_id in number, p_run_id in number) return number is
   begin
      for l_run in (select r.id from cb_eval_runs r where r.id = p_run_id and r.chatbot_id = p_chatbot_id) loop
         return l_run.id;
      end loop;
      cb_error.fail(cb_error.c_not_found, 'This run of the cases is no longer kept. Run them again.');
   end run_of;

   function perform(p_chatbot_id in number, p_model_id in number, p_request in json_object_t) return json_object_t is
      l_id      constant number := cb_json.number_of(p_request, 'id');
      l_item_id constant number := cb_json.number_of(p_request, 'item_id');
      l_offset  constant number := coalesce(cb_json.number_of(p_request, 'offset'), 0);
      l_seen    constant number := cb_json.number_of(p_request, 'seen_version');
      l_is_done constant boolean := cb_json.is_true(p_request, 'done');
      l_run_id  number := cb_json.number_of(p_request, 'run_id');
   begin
      cb_limit.check_count('The offset', l_offset, 0, cb_limit.c_history);
      case cb_json.string_of(p_request, 'action')
         when 'overview' then
            return cb_overview.figures(p_chatbot_id, cb_json.number_of(p_request, 'days'));
         when 'review' then
            return review(p_chatbot_id, p_request, l_offset);
         when 'topic' then
            return cb_review_list.items(p_chatbot_id, l_id, l_is_done, l_offset);
         when 'explain' then
            return cb_review_list.explanation(p_chatbot_id, l_item_id);
         when 'mark_topic' then
            cb_review.mark(
               p_chatbot_id, l_id, cb_json.number_of(p_request, 'last_id'), l_is_done, cb_json.is_true(p_request, 'muted')
            );
         when 'documents' then
            return cb_library.listing(p_chatbot_id, line_of(p_request, 'filter'), l_offset);
         when 'document' then
            return cb_library.document(p_chatbot_id, l_id);
         when 'save_document' then
            save_document(p_chatbot_id, p_request);
         when 'remove_document' then
            remove_document(p_chatbot_id, cb_json.object_of(p_request, 'before'));
         when 'add_file' then
            add_file(p_chatbot_id, p_request);
         when 'try_question' then
            return cb_workbench.try_question(
               p_chatbot_id, p_model_id, cb_json.is_true(p_request, 'calls_model'),
               cb_json.text_of(p_request, 'question'), line_of(p_request, 'groups')
            );
         when 'workbench' then
            return cb_workbench.state(p_chatbot_id);
         when 'publish_prompt' then
            cb_workbench.publish(p_chatbot_id, l_seen, cb_json.text_of(p_request, 'prompt'));
         when 'restore_prompt' then
            cb_workbench.restore(p_chatbot_id, l_seen, cb_json.number_of(p_request, 'version'));
         when 'save_case' then
            cb_workbench.save_case(
               p_chatbot_id, l_id, cb_json.number_of(p_request, 'revision'), cb_json.object_of(p_request, 'case'),
               case when l_item_id is not null then cb_review_list.asker(p_chatbot_id, l_item_id) end
            );
         when 'remove_case' then
            cb_workbench.remove_case(p_chatbot_id, l_id, cb_json.number_of(p_request, 'revision'));
         when 'start_run' then
            l_run_id := cb_eval_run.open_run(
               p_chatbot_id, p_model_id, cb_json.text_of(p_request, 'prompt'), true, null, null
            );
            return cb_eval_run.report(l_run_id);
         when 'run_next' then
            return cb_eval_run.step(run_of(p_chatbot_id, l_run_id));
         when 'report' then
            return cb_eval_run.report(run_of(p_chatbot_id, l_run_id));
         else
            cb_error.fail(cb_error.c_invalid_input, 'The request must be a JSON object with one of cb_console''s actions.');
      end case;
      return json_object_t();
   end perform;

   function performed(p_request in clob, p_chatbot in varchar2, p_model in varchar2) return clob is
      l_result json_object_t;
   begin
      savepoint cb_console_request;
      l_result := perform(
         cb_conversation.chatbot_id(p_chatbot),
         case when p_model is not null then cb_conversation.model_id(p_model) end,
         cb_json.parse_object(p_request)
      ).clone();
      l_result.put('chatbot', p_chatbot);
      return l_result.to_clob();
   exception
      when others then
         rollback to cb_console_request;
         raise;
   end performed;

   function failure(p_code in pls_integer, p_stack in varchar2, p_backtrace in varchar2) return clob is
      l_told   constant cb_logger.t_told := cb_logger.told('cb_console.handle', p_code, p_stack, p_backtrace);
      l_error  json_object_t := json_object_t();
      l_result json_object_t := json_object_t();
   begin
      l_error.put('message', l_told.message);
      if l_told.log_id is not null then
         l_error.put('log_id', l_told.log_id);
      end if;
      l_error.put('is_conflict', p_code = cb_error.c_conflict);
      l_result.put('failure', l_error);
      return l_result.to_clob();
   end failure;

   function handle(p_request in clob, p_chatbot in varchar2, p_model in varchar2 default null) return clob is
   begin
      return performed(p_request, p_chatbot, p_model);
   exception
      when others then
         return failure(sqlcode, dbms_utility.format_error_stack, dbms_utility.format_error_backtrace);
   end handle;

end cb_console;
/
