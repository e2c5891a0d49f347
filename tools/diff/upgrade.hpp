#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "lint/engine/fixes.hpp"
#include "tools/diff/diff.hpp"

/// What going to a later release takes, and what it changes under one config.
namespace slurmtopo::plan {

/// A value that is not written, or is read otherwise.
struct ChangedDefault {
  /// The file, or "partition 'gpu'".
  std::string owner;
  std::string_view key;
  std::string before;
  std::string after;
};

struct Renaming {
  Span span;
  std::string_view old_name;
  std::string_view name;
};

struct Upgrade {
  /// Each must run once, in this order. The last is the goal.
  std::vector<Version> stops;
  /// The config as the goal reads it. The spans below are in it.
  std::unique_ptr<Cluster> cluster;
  /// Those that the present release does not have.
  std::vector<lint::Finding> findings;
  std::vector<ChangedDefault> defaults;
  /// The present release does not know the new names.
  std::vector<Renaming> renamings;
  /// Nothing where they cannot be told, because the controller would not start.
  std::optional<JobChanges> jobs;
  /// `fix_for_both` has run, so a finding that still has a fix must wait for the upgrade.
  bool was_fixed = false;
};

using ReadAs = std::function<std::unique_ptr<Cluster>(const Files&, const Release&)>;

Upgrade plan_upgrade(const Files& files, const ReadAs& read, const Release& from, const Release& to,
                     const lint::Options& options);

/// Fixes what only `to` finds, where `from` takes the result as well.
lint::Fixed fix_for_both(const Files& files, const ReadAs& read, const Release& from,
                         const Release& to, const lint::Options& options, lint::Fix::Safety safety);

}  // namespace slurmtopo::plan
