#pragma once

#include "tools/manual/page.hpp"

/// What is only ever looked up: formats, JSON members, limits and special cases. The man pages hold
/// it, so that the pages in docs/ can keep to tasks.
namespace slurmtopo::manual {

/// Each adds its sections to a page. The first is for slurmtopo(1).
void program_reference(Page& page);
void lint_reference(Page& page);
void why_reference(Page& page);
void diff_reference(Page& page);
void apply_reference(Page& page);
void gen_reference(Page& page);
void node_reference(Page& page);
void expand_reference(Page& page);
void show_reference(Page& page);

}  // namespace slurmtopo::manual
