create or replace package body cb_trial as

   -- Ends a case that went well, so that one handler undoes it either way.
   e_played exception;

   -- With no model there is no limit to what a turn could send.
   c_any_context constant pls_integer := 10000000;

   -- A run measures the model that it names, so no other takes over.
   function settings_of(p_model_id in number) return cb_ai_models%rowtype is
      l_settings cb_ai_models%rowtype := cb_model.load(p_model_id, null, null);
   begin
      l_settings.fallback_model_id := null;
      return l_settings;
   end settings_of;

   function talked(p_run in cb_eval_runs%rowtype, p_thread in cb_thread.t_thread, p_messages in json_array_t)
      return cb_expectation.t_seen
   is
      l_settings constant cb_ai_models%rowtype := settings_of(p_run.model_id);
      l_options  cb_turn_options.t_options;
      l_turn     json_object_t;
      l_dialogue json_array_t := json_array_t();
      l_seen     cb_expectation.t_seen;
   begin
      l_options.prompt := p_run.draft_prompt;
      for i in 0 .. p_messages.get_size() - 1 loop
         l_options.message := p_messages.get_clob(i);
         l_turn := json_object_t.parse(cb_turn.take(l_settings, p_thread, l_options));
         l_dialogue.append(cb_wire.plain_message('user', l_options.message));
         l_dialogue.append(cb_wire.plain_message('assistant', cb_json.text_of(l_turn, 'reply')));
      end loop;
      l_seen.dialogue := l_dialogue;
      l_seen.reply := cb_json.text_of(l_turn, 'reply');
      l_seen.outcome := l_turn.get_string('outcome');
      l_seen.sources := cb_json.array_of(l_turn, 'sources');
      l_seen.calls := cb_json.array_of(l_turn, 'tool_calls');
      l_seen.judge := settings_of(p_run.judge_model_id);
      return l_seen;
   end talked;

   -- What the last turn would be sent, had no earlier message been answered.
   function searched(p_run in cb_eval_runs%rowtype, p_thread in cb_thread.t_thread, p_messages in json_array_t)
      return cb_expectation.t_seen
   is
      l_settings cb_ai_models%rowtype;
      l_options  cb_turn_options.t_options;
      l_id       number;
      l_context  cb_context.t_context;
      l_seen     cb_expectation.t_seen;
   begin
      l_settings.context_tokens := c_any_context;
      l_settings.max_tokens := 1;
      for l_model in (select m.* from cb_ai_models m where m.id = p_run.model_id) loop
         l_settings := l_model;
      end loop;
      l_options.prompt := p_run.draft_prompt;
      for i in 0 .. p_messages.get_size() - 1 loop
         l_id := cb_message.store(cb_message.draft(p_thread, 'user', p_messages.get_clob(i)));
      end loop;
      l_context := cb_context.build(l_settings, p_thread, cb_message.question(p_thread, l_id), l_options);
      l_seen.sources := l_context.sources;
      l_seen.calls := json_array_t();
      return l_seen;
   end searched;

   function result_of(p_run in cb_eval_runs%rowtype, p_case in cb_cases%rowtype) return cb_eval_results%rowtype is
      l_case     cb_cases%rowtype := p_case;
      l_messages json_array_t;
      l_thread   cb_thread.t_thread;
      l_seen     cb_expectation.t_seen;
      l_checks   json_array_t;
      l_result   cb_eval_results%rowtype;
   begin
      -- A stored row may have been written with SQL. One with no id is a question that is only tried.
      if p_case.id is not null then
         l_case := cb_case.parsed(cb_case.as_json(p_case));
      end if;
      l_messages := cb_json.parse_array(l_case.messages);
      l_thread := cb_thread.for_evaluation(p_run.chatbot_id, p_run.id, l_case.user_id, l_case.user_groups);
      if p_run.calls_model = 'Y' then
         l_seen := talked(p_run, l_thread, l_messages);
      else
         l_seen := searched(p_run, l_thread, l_messages);
      end if;
      l_checks := cb_expectation.checks(l_thread, cb_json.parse_object(l_case.expectations), l_seen);
      l_result.status := cb_expectation.verdict(l_checks);
      l_result.checks := l_checks.to_clob();
      l_result.reply := l_seen.reply;
      l_result.sources := l_seen.sources.to_clob();
      l_result.tool_calls := l_seen.calls.to_clob();
      -- Such a reply is a fixed sentence or a fragment, which would pass any not_contains.
      if l_seen.outcome not in (cb_wire.c_ok, cb_wire.c_refused) then
         l_result.status := cb_expectation.c_error;
         l_result.error_message := 'The model did not finish its reply: ' || l_seen.outcome || '.';
      end if;
      return l_result;
   end result_of;

   function play(p_run in cb_eval_runs%rowtype, p_case in cb_cases%rowtype) return cb_eval_results%rowtype is
      l_result cb_eval_results%rowtype;
      l_told   cb_logger.t_told;
   begin
      savepoint cb_play_case;
      l_result := result_of(p_run, p_case);
      raise e_played;
   exception
      -- The commit took the savepoint with it.
      when cb_error.e_tool_committed then
         raise;
      when others then
         rollback to cb_play_case;
         if l_result.status is null then
            l_told := cb_logger.told(
               'cb_trial', sqlcode, dbms_utility.format_error_stack, dbms_utility.format_error_backtrace,
               p_run.chatbot_id, p_case.user_id
            );
            l_result.status := cb_expectation.c_error;
            l_result.error_message := l_told.message;
         end if;
         return l_result;
   end play;

end cb_trial;
/
