create or replace package body cb_event_stream as
   c_seconds_between_shows constant number := 0.1;

   function is_stream(p_content in clob) return boolean is
   begin
      return coalesce(regexp_like(cb_text.head(p_content, 100), '^[[:space:]]*(data|event|id|retry)?:'), false);
   end is_stream;

   -- The lines are rewritten as one JSON array, since cutting a long CLOB into lines takes quadratic time.
   function events(p_lines in clob) return json_array_t is
      l_break constant varchar2(1) := chr(10);
      l_json  clob := to_clob(l_break) || replace(p_lines, chr(13));
   begin
      l_json := regexp_replace(l_json, l_break || '((event|id|retry)?:[^' || l_break || ']*|data: ?\[DONE\])');
      l_json := replace(regexp_replace(l_json, l_break || 'data: ?\{', ',{'), l_break || 'data:');
      return cb_json.array_of(
         cb_json.parse_object(to_clob('{"a":[') || ltrim(l_json, ', ' || l_break) || ']}'), 'a'
      );
   end events;

   -- Not every server numbers its items, and some give each tool call the same index and no id. Others give each
   -- piece of a call's arguments a new id.
   function continues(p_item in json_object_t, p_piece in json_object_t) return boolean is
      l_function constant json_object_t := cb_json.object_of(p_piece, 'function');
      l_name     constant varchar2(1000) := cb_json.string_of(l_function, 'name');
   begin
      return not coalesce(
         cb_json.number_of(p_item, 'index') <> cb_json.number_of(p_piece, 'index')
         or (cb_json.string_of(p_item, 'id') <> cb_json.string_of(p_piece, 'id')
             and (l_name is not null or not p_piece.has('function')))
         or cb_json.string_of(cb_json.object_of(p_item, 'function'), 'name') <> l_name
         or cb_json.string_of(p_item, 'type') <> cb_json.string_of(p_piece, 'type')
         or p_piece.has('data')
         or (l_name is not null
             and cb_json.string_of(l_function, 'arguments') is not null
             and cb_json.parse_object(cb_json.text_of(cb_json.object_of(p_item, 'function'), 'arguments')) is not null),
         false
      );
   end continues;

   -- Lays the item on the last one of its index, if it continues that, or else adds it.
   procedure lay_on(p_list in out nocopy json_array_t, p_item in json_object_t) is
      l_index constant number := cb_json.number_of(p_item, 'index');
      l_place pls_integer := p_list.get_size() - 1;
      l_pair  json_array_t := json_array_t();
   begin
      while l_place >= 0 and cb_json.number_of(cb_json.object_at(p_list, l_place), 'index') <> l_index loop
         l_place := l_place - 1;
      end loop;
      if l_place >= 0 and continues(cb_json.object_at(p_list, l_place), p_item) then
         l_pair.append(cb_json.object_at(p_list, l_place));
         l_pair.append(p_item);
         p_list.put(l_place, folded(l_pair), true);
      else
         p_list.append(p_item);
      end if;
   end lay_on;

   -- An item's pieces nearly always follow each other, so each such run is folded before its place is looked for.
   function folded_list(p_pieces in json_array_t) return json_array_t is
      l_list    json_array_t := json_array_t();
      l_run     json_array_t := json_array_t();
      l_first   json_object_t := cb_json.object_at(p_pieces, 0);
      l_next    json_object_t;
      l_index   number;
      l_highest number;
   begin
      for i in 1 .. p_pieces.get_size() loop
         l_run.append(cb_json.object_at(p_pieces, i - 1));
         l_next := cb_json.object_at(p_pieces, i);
         continue when i < p_pieces.get_size()
                       and cb_json.string_of(cb_json.object_of(l_next, 'function'), 'name') is null
                       and continues(l_first, l_next);
         l_index := cb_json.number_of(l_first, 'index');
         if l_index > l_highest then
            l_list.append(folded(l_run));
         else
            lay_on(l_list, folded(l_run));
         end if;
         l_highest := coalesce(greatest(l_highest, l_index), l_highest, l_index);
         l_run := json_array_t();
         l_first := l_next;
      end loop;
      return l_list;
   end folded_list;

   procedure put_folded(p_whole in out nocopy json_object_t, p_pieces in json_array_t, p_key in varchar2) is
      l_goes_on constant boolean := p_key in (
         'arguments', 'content', 'partial_json', 'reasoning', 'reasoning_content', 'refusal', 'summary', 'text', 'thinking'
      );
      l_objects json_array_t := json_array_t();
      l_items   json_array_t := json_array_t();
      l_lists   pls_integer := 0;
      l_text    clob;
      l_piece   json_object_t;
      l_list    json_array_t;
      l_value   json_element_t;
      l_last    json_element_t;
   begin
      for i in 0 .. p_pieces.get_size() - 1 loop
         l_piece := cb_json.object_at(p_pieces, i);
         continue when not l_piece.has(p_key);
         l_value := l_piece.get(p_key);
         continue when l_last is not null
                       and (l_value.is_null() or (l_value.is_string() and cb_json.string_of(l_piece, p_key) is null));
         l_last := l_value;
         if l_value.is_object() then
            l_objects.append(l_value);
         elsif l_value.is_array() then
            l_list := treat(l_value as json_array_t);
            l_lists := l_lists + sign(l_list.get_size());
            for j in 0 .. l_list.get_size() - 1 loop
               l_items.append(l_list.get(j));
            end loop;
         elsif l_value.is_string() and l_goes_on then
            l_text := l_text || l_piece.get_clob(p_key);
         end if;
      end loop;
      if l_last.is_object() then
         p_whole.put(p_key, folded(l_objects));
      -- A list that came whole stays as it came.
      elsif l_last.is_array() then
         p_whole.put(p_key, case when l_lists > 1 then folded_list(l_items) else l_items end);
      elsif l_last.is_string() and length(l_text) > 0 then
         p_whole.put(p_key, l_text);
      else
         p_whole.put(p_key, l_last);
      end if;
   end put_folded;

   -- Key by key, since laying each piece on the whole would copy the whole each time.
   function folded(p_pieces in json_array_t) return json_object_t is
      l_names json_object_t := json_object_t();
      l_whole json_object_t := json_object_t();
      l_piece json_object_t;
      l_keys  json_key_list;
   begin
      if p_pieces.get_size() = 1 then
         return cb_json.object_at(p_pieces, 0).clone();
      end if;
      for i in 0 .. p_pieces.get_size() - 1 loop
         l_piece := cb_json.object_at(p_pieces, i);
         continue when l_piece.get_size() = 0;
         l_keys := l_piece.get_keys();
         for j in 1 .. l_keys.count loop
            l_names.put(l_keys(j), true);
         end loop;
      end loop;
      if l_names.get_size() > 0 then
         l_keys := l_names.get_keys();
         for i in 1 .. l_keys.count loop
            put_folded(l_whole, p_pieces, l_keys(i));
         end loop;
      end if;
      return l_whole;
   end folded;

   -- 0 for none.
   function last_break(p_text in clob) return number is
   begin
      return coalesce(instr(p_text, chr(10), -1), 0);
   end last_break;

   function words(p_provider in cb_provider_t, p_content in clob) return clob is
      l_events json_array_t;
      l_text   clob;
   begin
      if last_break(p_content) > 0 then
         l_events := events(substr(p_content, 1, last_break(p_content)));
         for i in 0 .. l_events.get_size() - 1 loop
            l_text := l_text || p_provider.words_of(cb_json.object_at(l_events, i));
         end loop;
      end if;
      return l_text;
   end words;

   function heard(p_listener in cb_listener_t, p_piece in clob) return cb_listener_t is
      l_rest     clob := p_listener.rest || p_piece;
      l_text     clob := p_listener.text;
      l_shown    number := p_listener.shown;
      l_shown_at timestamp with time zone := p_listener.shown_at;
      l_settings cb_ai_models%rowtype;
      l_visible  clob;
   begin
      if cb_live.is_stopping(p_listener.live_id) then
         return null;
      end if;
      -- Pieces wait unread until their words may be shown.
      if length(l_rest) > 0
         and (l_shown_at is null or cb_clock.seconds_between(l_shown_at, systimestamp) >= c_seconds_between_shows)
      then
         l_settings.signature_type := p_listener.signature_type;
         l_text := l_text || words(cb_model.provider(l_settings), l_rest);
         l_rest := substr(l_rest, last_break(l_rest) + 1);
      end if;
      if length(l_text) > l_shown then
         l_shown := length(l_text);
         l_visible := cb_reply_text.fit_to_show(l_text);
         if not cb_text.is_blank(l_visible) then
            l_shown_at := systimestamp;
            cb_live.show(p_listener.live_id, cb_live.c_writing, cb_text.paragraphs(p_listener.said, l_visible));
         end if;
      end if;
      return cb_listener_t(
         live_id        => p_listener.live_id,
         signature_type => p_listener.signature_type,
         said           => p_listener.said,
         text           => l_text,
         rest           => l_rest,
         shown          => l_shown,
         shown_at       => l_shown_at
      );
   end heard;
end cb_event_stream;
/
