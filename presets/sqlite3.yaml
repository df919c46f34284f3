# SQLite's C interface. Handles free themselves, failures raise Error, and text and blobs are str and bytes.
module: sqlite3_cpp
headers: [sqlite3.h]
libraries: [sqlite3]

skip:
  # UTF-16, which str replaces; raw memory; and what takes memory over.
  - sqlite3_*16*
  - sqlite3_{bind,result}_text64
  - sqlite3_{malloc*,realloc*,free*,msize,get_table,deserialize,test_control}
  # These take only the names that SQLite itself has made.
  - sqlite3_{uri_*,filename_*,create_filename,database_file_object}

frees:
  - sqlite3_close_v2
  - sqlite3_close
  - sqlite3_finalize
  - sqlite3_blob_close
  - sqlite3_backup_finish
  - sqlite3_value_free

rules:
  sqlite3_*: {message: [sqlite3_errmsg, sqlite3_errstr]}
  sqlite3_{open*,close*,exec,prepare*,bind_*,clear_bindings,reset,finalize,initialize,shutdown}: &checked
    fails: result != SQLITE_OK
  sqlite3_{create_*,overload_function,busy_*,set_authorizer,trace_v2,collation_needed,*load_extension}: *checked
  sqlite3_{blob_open,blob_reopen,blob_close,blob_read,blob_write,backup_finish,wal_*checkpoint*}: *checked
  sqlite3_{status,status64,db_status,db_config,config,db_cacheflush,table_column_metadata}: *checked
  sqlite3_bind_parameter_*: {fails: false}
  sqlite3_{step,backup_step}: {fails: result != SQLITE_OK && result != SQLITE_ROW && result != SQLITE_DONE}
  sqlite3_backup_init: {fails: result == NULL, code: sqlite3_errcode(pDest)}

  sqlite3_open_v2: {defaults: {zVfs: nullptr}}
  sqlite3_create_function: {defaults: {xStep: nullptr, xFinal: nullptr}}
  sqlite3_exec: {outputs: errmsg, defaults: {3: nullptr}, freed_by: {errmsg: sqlite3_free}, message: errmsg}
  sqlite3_load_extension: {nullable: zProc, freed_by: {pzErrMsg: sqlite3_free}, message: pzErrMsg}
  sqlite3_{vtab_*,preupdate_*}: {returns: borrowed}
  sqlite3_next_stmt: {nullable: pStmt}
  sqlite3_{wal_checkpoint*,table_column_metadata,txn_state,serialize}: {nullable: 2}

  # SQLite copies what it is given, unless the call says otherwise.
  sqlite3_bind_{text,blob,blob64}: {lengths: {3: arg4}, defaults: {5: SQLITE_TRANSIENT}}
  sqlite3_result_{text,blob,blob64}: {lengths: {2: arg3}, defaults: {4: SQLITE_TRANSIENT}}
  sqlite3_result_error: {lengths: {2: arg3}, keeps: []}
  sqlite3_blob_{read,write}: {lengths: {2: arg3}, keeps: []}
  sqlite3_{bind_value,result_value,value_dup}: {keeps: []}

  sqlite3_column_text: {text: return, lengths: sqlite3_column_bytes}
  sqlite3_column_blob: {lengths: sqlite3_column_bytes, empty: 'sqlite3_column_type(arg1, arg2) != SQLITE_NULL'}
  sqlite3_value_text: {text: return, lengths: sqlite3_value_bytes}
  sqlite3_value_blob: {lengths: sqlite3_value_bytes, empty: sqlite3_value_type(arg1) != SQLITE_NULL}
  sqlite3_serialize: {lengths: piSize, outputs: piSize, freed_by: sqlite3_free}
  sqlite3_{expanded_sql,mprintf}: {freed_by: sqlite3_free}
  sqlite3_str_finish: {freed_by: sqlite3_free, destroys: 1}

  # An exception in a callback fails the statement.
  sqlite3_create_{function,function_v2}: {on_error: {xFunc: &failed 'sqlite3_result_error(arg1, "", 0)', xStep: *failed, xFinal: *failed}}
  sqlite3_create_window_function: {on_error: {xStep: *failed, xFinal: *failed, xValue: *failed, xInverse: *failed}}
  sqlite3_set_authorizer: {on_error: {xAuth: SQLITE_DENY}}
  sqlite3_{exec,progress_handler}: {on_error: {3: "1"}}
  sqlite3_commit_hook: {on_error: {2: "1"}}
