#include "parsers/edit/patch_reader.hpp"

#include "parsers/conf/cluster_reader.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/clusters.hpp"

namespace slurmtopo::testing {
namespace {

/// gres.conf afterwards.
std::string with_patch(const std::string& gres_conf, const std::string& patch) {
  Overlay files;
  files.write("slurm.conf", "NodeName=n1\n");
  files.write("gres.conf", gres_conf);
  files.write("prolog.sh", "a\n");
  const auto cluster = read_cluster(files, {.directory = "."}, release_of("25.05"));
  return plan::propose_patch(files, *cluster, plan::read_patch(patch, "in"))
      .files.read("gres.conf")
      .bytes;
}

const std::string gres_header = "--- a/gres.conf\n+++ b/gres.conf\n";
const std::string git_header = "diff --git a/gres.conf b/gres.conf\n";
const std::string a_to_b = "@@ -1 +1 @@\n-a\n+b\n";

TEST_CASE("a patch changes just the lines of its hunks") {
  CHECK(with_patch("a\nx\n\nc\n", gres_header + a_to_b + "@@ -3,2 +3,3 @@ title\n\n+d\n c\n") ==
        "b\nx\n\nd\nc\n");
  CHECK(with_patch("a\n", gres_header + "@@ -1,0 +2 @@\n+b\n") == "a\nb\n");
  CHECK(with_patch("a", gres_header + "@@ -1 +1 @@\n-a\n\\ No newline at end of file\n+b\n") ==
        "b\n");
  CHECK(with_patch("a\n", "Subject: x\n\ndiff --git a/gres.conf b/gres.conf\n" + gres_header +
                              a_to_b + "-- \n2.39\n") == "b\n");
  CHECK(with_patch("a\nc\n", gres_header + "@@ -1,2 +1,2 @@\n-a\n+b\n c") == "b\nc\n");
  CHECK(with_patch("a\n", std::string(plan::empty_patch)) == "a\n");
}

TEST_CASE("a patch that was saved with CRLF differs from a patch of such a file") {
  CHECK(with_patch("a\r\n", gres_header + "@@ -1 +1 @@\n-a\r\n+b\r\n") == "b\r\n");
  CHECK(with_patch("a\n", "--- a/gres.conf\r\n+++ b/gres.conf\r\n@@ -1 +1 @@\r\n-a\r\n+b\r\n") ==
        "b\n");
}

TEST_CASE("a patch of git's is known even if it has no hunk") {
  CHECK(plan::is_patch(git_header + "rename from gres.conf\nrename to old.conf\n"));
}

TEST_CASE("a patch that is damaged, stale or for other files is refused") {
  const auto to = [](const std::string& name) {
    return "--- " + name + "\n+++ " + name + "\n" + a_to_b;
  };
  const auto [patch, cause] = GENERATE_COPY(table<std::string, std::string>({
      {gres_header, "cut short"},
      {gres_header + "@@ -1 +1 @@\n-a\n+b", "in:5: the patch is cut short"},
      {gres_header + "@@ -1 +1 @@\n-a\n-b\n", "do not match its header"},
      {gres_header + "@@ -x +1 @@\n", "not a hunk header"},
      {gres_header + a_to_b + "+c\n", "outside any hunk"},
      {gres_header + "@@ -1 +1 @@\n-z\n+b\n", "gres.conf:1: the patch does not apply"},
      {gres_header + a_to_b + a_to_b, "does not apply"},
      {gres_header + a_to_b + gres_header + a_to_b, "twice"},
      {"rename from x\n" + gres_header + a_to_b, "more than change lines"},
      {git_header + "index 1234567..89abcde 120000\n" + gres_header + a_to_b,
       "more than change lines"},
      {git_header + "new file mode 120000\n", "more than change lines"},
      {gres_header + a_to_b + git_header + "index 1234567..89abcde 100644\n", "cut short"},
      {git_header + "new file mode 100644\nindex 000000000..e69de29bb\n" + git_header +
           gres_header + a_to_b,
       "an empty file"},
      {"--- /dev/null\n+++ b/gres.conf\n@@ -0,0 +1 @@\n+b\n", "not as the patch expects"},
      {to("a/../gres.conf"), "outside the config directory"},
      {to(R"("a/\056\056/gres.conf")"), "outside the config directory"},
      {to("/etc/gres.conf"), "outside the config directory"},
      {to("a//etc/gres.conf"), "outside the config directory"},
      {to("a/prolog.sh"), "not a config file"},
      {to("a/slurmtopo.toml"), "not a config file"},
  }));
  CHECK_THROWS_WITH(with_patch("a\n", patch), ContainsSubstring(cause));
}

}  // namespace
}  // namespace slurmtopo::testing
