create or replace package body cb_user_lock as

   -- Another of the user's calls may take a new row first. A serializable transaction never sees it.
   c_most_new_rows constant pls_integer := 10;

   function key_of(p_user_id in varchar2) return number is
      l_key number;
   begin
      select ora_hash(p_user_id) into l_key from dual;
      return l_key;
   end key_of;

   function took(p_id in number) return boolean is
   begin
      for l_free in (select k.id from cb_user_locks k where k.id = p_id for update skip locked) loop
         return true;
      end loop;
      return false;
   end took;

   function held_row(p_user_id in varchar2) return number is
      l_key   constant number := key_of(coalesce(p_user_id, ' '));
      l_entry json_object_t;
   begin
      for i in 1 .. c_most_new_rows loop
         -- One at a time, since a loop fetches ahead, and would lock them all.
         for l_row in (select k.id from cb_user_locks k where k.user_key = l_key order by k.id desc) loop
            if took(l_row.id) then
               return l_row.id;
            end if;
         end loop;
         l_entry := json_object_t();
         l_entry.put('kind', 'USER_LOCK');
         l_entry.put('user_key', l_key);
         exit when cb_logger.write(l_entry) is null;
      end loop;
      return null;
   end held_row;

   procedure hold(p_user_id in varchar2) is
      l_id number;
   begin
      if p_user_id is not null then
         l_id := held_row(p_user_id);
      end if;
   end hold;

   function is_released(p_id in number) return boolean is
   begin
      if p_id is null then
         return false;
      end if;
      for l_row in (select k.id from cb_user_locks k where k.id = p_id) loop
         return took(l_row.id);
      end loop;
      return true;
   end is_released;

   procedure drain(p_user_id in varchar2) is
      l_key constant number := key_of(p_user_id);
   begin
      delete from cb_user_locks k where k.user_key = l_key;
   end drain;

   function store_entry(p_entry in json_object_t) return number is
      l_key constant number := p_entry.get_number('user_key');
      l_id  number;
   begin
      insert into cb_user_locks (user_key) values (l_key) returning id into l_id;
      return l_id;
   end store_entry;

end cb_user_lock;
/
