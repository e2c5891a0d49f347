# The table of lint's rules, written from the names of their files.
file(GLOB rule_ids CONFIGURE_DEPENDS lint/rules/*/*.cpp)
list(TRANSFORM rule_ids REPLACE ".*/(.*)\\.cpp" "\\1")
list(SORT rule_ids)
foreach(id IN LISTS rule_ids)
  string(REPLACE "-" "_" name ${id})
  string(APPEND RULE_DECLARATIONS "namespace ${name} { extern const Rule rule; }\n")
  string(APPEND RULE_ADDRESSES "      &${name}::rule,\n")
endforeach()
configure_file(lint/engine/rule_list.cpp.in rule_list.cpp @ONLY)
target_sources(lint PRIVATE ${PROJECT_BINARY_DIR}/rule_list.cpp)
set_source_files_properties(${PROJECT_BINARY_DIR}/rule_list.cpp
                            PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
