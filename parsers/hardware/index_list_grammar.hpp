#pragma once

#include <tao/pegtl.hpp>

namespace slurmtopo::index_list_grammar {

namespace pegtl = tao::pegtl;

struct Index : pegtl::plus<pegtl::digit> {};
struct Range : pegtl::seq<Index, pegtl::opt<pegtl::one<'-'>, Index>> {};
struct List : pegtl::list<Range, pegtl::one<','>> {};

}  // namespace slurmtopo::index_list_grammar
