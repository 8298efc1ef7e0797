/* Reading a skip table's rows of sqlite_master. */
#include "objects.h"

#include "../../host/array.h"

static enum bloom_object_type object_type_of(const char *type, const char *root_page) {
  if (strcmp(type, "table") == 0)
    return strcmp(root_page, "0") == 0 ? BLOOM_VIRTUAL_TABLE : BLOOM_TABLE;
  if (strcmp(type, "view") == 0)
    return BLOOM_VIEW;
  return strcmp(type, "index") == 0 ? BLOOM_INDEX : BLOOM_TRIGGER;
}

/* type, rootpage, name, tbl_name, sql */
static int take_object(void *data, const char *const *fields) {
  struct bloom_objects *objects = data;
  struct bloom_object *list =
      bloom_reserve(objects->list, objects->count + 1, &objects->capacity, sizeof *list);
  if (!list)
    return SQLITE_NOMEM;
  objects->list = list;
  struct bloom_object *object = &list[objects->count++];
  *object =
      (struct bloom_object){object_type_of(fields[0], fields[1]), sqlite3_mprintf("%s", fields[2]),
                            sqlite3_mprintf("%s", fields[3]), sqlite3_mprintf("%s", fields[4])};
  return object->name && object->table && object->sql ? SQLITE_OK : SQLITE_NOMEM;
}

int bloom_objects_read(struct bloom_objects *objects, struct bloom_shadow *shadow, const char *base,
                       const char *index) {
  bloom_objects_free(objects);
  return bloom_ask_schema(
      shadow, take_object, objects,
      "SELECT type, rootpage, name, tbl_name, sql FROM \"%w\".sqlite_master WHERE name = %Q OR "
      "tbl_name COLLATE NOCASE IN (%Q, '%q_waiting', '%q_boundary') ORDER BY rowid",
      shadow->schema, index, base, shadow->name, shadow->name);
}

void bloom_objects_free(struct bloom_objects *objects) {
  for (size_t i = 0; i < objects->count; i++) {
    sqlite3_free(objects->list[i].name);
    sqlite3_free(objects->list[i].table);
    sqlite3_free(objects->list[i].sql);
  }
  sqlite3_free(objects->list);
  *objects = (struct bloom_objects){0};
}

const struct bloom_object *bloom_objects_find(const struct bloom_objects *objects, const char *name,
                                              bool is_trigger) {
  for (size_t i = 0; i < objects->count; i++) {
    const struct bloom_object *object = &objects->list[i];
    if ((object->type == BLOOM_TRIGGER) == is_trigger && sqlite3_stricmp(object->name, name) == 0)
      return object;
  }
  return NULL;
}

bool bloom_is_own_name(const struct bloom_shadow *shadow, const char *name, const char *suffix) {
  size_t length = strlen(shadow->name);
  return sqlite3_strnicmp(name, shadow->name, (int)length) == 0 && name[length] == '_' &&
         sqlite3_stricmp(name + length + 1, suffix) == 0;
}
