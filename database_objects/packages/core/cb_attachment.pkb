create or replace package body cb_attachment as

   function unsent_expiry return timestamp with time zone is
   begin
      return systimestamp - numtodsinterval(1, 'DAY');
   end unsent_expiry;

   function store(p_thread in cb_thread.t_thread, p_file in cb_attachments%rowtype) return number is
      l_expiry constant timestamp with time zone := unsent_expiry();
      l_kept   constant pls_integer := cb_limit.c_unsent_files - 1;
      l_file   cb_attachments%rowtype := p_file;
   begin
      -- Nothing tells us of a file that its user took off again, so the oldest make way.
      delete from cb_attachments a
       where a.id in (select w.id
                        from (select u.id, u.created, row_number() over (order by u.id desc) as place
                                from cb_attachments u
                               where (u.user_id = p_thread.caller
                                      or (u.user_id is null and p_thread.caller is null and u.thread_id = p_thread.id))
                                 and u.message_id is null) w
                       where w.place > l_kept or w.created < l_expiry)
         and a.message_id is null;
      l_file.thread_id := p_thread.id;
      l_file.user_id := p_thread.caller;
      insert into cb_attachments values l_file returning id into l_file.id;
      return l_file.id;
   end store;

   procedure refuse_unknown(p_id in varchar2, p_advice in varchar2) is
   begin
      cb_error.fail(cb_error.c_not_found, 'You have no file ' || p_id || ' in this conversation' || p_advice || '.');
   end refuse_unknown;

   -- The nth id of the list; NULL past its end.
   function id_at(p_ids in varchar2, p_place in pls_integer) return number is
   begin
      if p_ids is null then
         return null;
      elsif not regexp_like(p_ids || ':', '^( *[0-9]{0,30} *:)*$') then
         cb_error.fail(cb_error.c_invalid_input, 'List the files'' ids with colons between them, as in 12:13.');
      end if;
      return to_number(regexp_substr(p_ids, '[0-9]+', 1, p_place));
   end id_at;

   function checked_names(p_thread in cb_thread.t_thread, p_ids in varchar2) return varchar2 is
      l_place pls_integer := 1;
      l_id    number := id_at(p_ids, 1);
      l_name  cb_attachments.filename%type;
      l_size  number;
      l_bytes number := 0;
      l_names varchar2(32767);
   begin
      cb_limit.check_size('The message', regexp_count(p_ids, '[0-9]+'), cb_limit.c_files, 'files');
      while l_id is not null loop
         select max(a.filename), max(a.byte_count)
           into l_name, l_size
           from cb_attachments a
          where a.id = l_id
            and a.thread_id = p_thread.id
            and coalesce(a.user_id, ' ') = coalesce(p_thread.caller, ' ')
            and a.message_id is null;
         if l_name is null then
            refuse_unknown(to_char(l_id), ' that waits to be sent. Attach it again');
         end if;
         l_names := l_names || case when l_place > 1 then ', ' end || l_name;
         l_bytes := l_bytes + l_size;
         l_place := l_place + 1;
         l_id := id_at(p_ids, l_place);
      end loop;
      cb_limit.check_size('The message', l_bytes, cb_limit.c_request_file_bytes, 'bytes of files');
      return l_names;
   end checked_names;

   procedure send(p_thread in cb_thread.t_thread, p_ids in varchar2, p_message_id in number, p_model in varchar2) is
      l_id number;
   begin
      for i in 1 .. coalesce(regexp_count(p_ids, '[0-9]+'), 0) loop
         l_id := id_at(p_ids, i);
         update cb_attachments a
            set a.message_id = p_message_id, a.model = p_model
          where a.id = l_id
            and a.thread_id = p_thread.id;
      end loop;
   end send;

   function are_on(p_message_id in number, p_ids in varchar2) return boolean is
      l_id    number;
      l_count number;
   begin
      for i in 1 .. coalesce(regexp_count(p_ids, '[0-9]+'), 0) loop
         l_id := id_at(p_ids, i);
         select count(*) into l_count from cb_attachments a where a.id = l_id and a.message_id = p_message_id;
         if l_count = 0 then
            return false;
         end if;
      end loop;
      return true;
   end are_on;

   function of_message(p_thread in cb_thread.t_thread, p_message_id in number) return json_array_t is
      l_list  json_array_t := json_array_t();
      l_entry json_object_t;
   begin
      for l_row in (
         select a.id, a.filename, a.mime_type, a.byte_count
           from cb_attachments a
          where a.message_id = p_message_id
            and coalesce(a.user_id, ' ') = coalesce(p_thread.caller, ' ')
          order by a.id
      ) loop
         l_entry := json_object_t();
         l_entry.put('id', l_row.id);
         l_entry.put('filename', l_row.filename);
         l_entry.put('mime_type', l_row.mime_type);
         l_entry.put('bytes', l_row.byte_count);
         l_list.append(l_entry);
      end loop;
      return l_list;
   end of_message;

   function read(p_thread in cb_thread.t_thread, p_id in number) return cb_attachments%rowtype is
      l_file cb_attachments%rowtype;
   begin
      select a.*
        into l_file
        from cb_attachments a
       where a.id = p_id
         and a.thread_id = p_thread.id
         and coalesce(a.user_id, ' ') = coalesce(p_thread.caller, ' ');
      return l_file;
   exception
      when no_data_found then
         refuse_unknown(to_char(p_id), null);
         raise;
   end read;

   procedure clear(p_thread_id in number) is
   begin
      delete from cb_attachments a where a.thread_id = p_thread_id;
   end clear;

   procedure erase_user(p_user_id in varchar2) is
   begin
      delete from cb_attachments a where a.user_id = p_user_id;
   end erase_user;

   procedure purge_unsent is
      l_expiry constant timestamp with time zone := unsent_expiry();
   begin
      delete from cb_attachments a where a.message_id is null and a.created < l_expiry;
   end purge_unsent;

end cb_attachment;
/
