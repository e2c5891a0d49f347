#include "tools/system/heap.hpp"

#include <malloc.h>
#include <sys/mman.h>

#include <cstdlib>
#include <iterator>
#include <memory>

#include "model/base/limits.hpp"

namespace slurmtopo::sys {

void prepare_heap() {
  constexpr int largest_from_heap = 32 * limits::mebibyte;
  constexpr std::size_t huge_page = 2 * limits::mebibyte;
  // A small run stays within this much, and never pays for clearing a huge page.
  constexpr std::size_t in_small_pages = limits::mebibyte / 4;
  // Address space only: a page counts once it is touched.
  std::size_t size = 192 * limits::mebibyte;
  if (::mallopt(M_MMAP_MAX, 0) == 0) return;
  ::mallopt(M_TRIM_THRESHOLD, -1);
  ::mallopt(M_MMAP_THRESHOLD, largest_from_heap);
  const std::unique_ptr<char, decltype(&std::free)> reserved(static_cast<char*>(std::malloc(size)),
                                                             &std::free);
  ::mallopt(M_MMAP_MAX, 65536);
  if (!reserved) return;
  void* start = std::next(reserved.get(), in_small_pages);
  size -= in_small_pages;
  std::align(huge_page, huge_page, start, size);
  ::madvise(start, size, MADV_HUGEPAGE);
}

}  // namespace slurmtopo::sys
