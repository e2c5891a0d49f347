#include "model/base/secrets.hpp"
#include "model/base/source.hpp"
#include "model/base/text.hpp"
#include "tests/support/catch.hpp"

namespace slurmtopo::testing::secret_marks {
namespace {

TEST_CASE("Any piece of a secret in a source is hidden, and the rest is shown") {
  Sources sources;
  const std::string_view text =
      sources[sources.add("f", "A=horse\nJobCompPass=correct horse\nB=1\n")].content;
  CHECK(quote(text.substr(text.find("horse"), 5)) == "'horse'");
  CHECK(quote(text.substr(text.rfind("horse"), 5)) == "'***'");
  CHECK(hide_secrets(text.substr(text.find("Pass"), 7)) == "Pass=***");
  CHECK(hide_secrets(text) == "A=horse\nJobCompPass=***\nB=1\n");
}

TEST_CASE("Marks move with their sources, and reach a text that was joined from pieces") {
  Sources first;
  const std::string_view text = first[first.add("f", "JobCompPass=\nhun\\ter\n")].content;
  const std::string_view joined = first.keep("hunter", text.substr(text.find("hun"), 3));
  const Sources moved = std::move(first);
  CHECK(hide_secrets(joined.substr(3)) == "***");
}

TEST_CASE("A text of no source is read as lines of a config") {
  CHECK(hide_secrets("JobCompLoc=https://me:pw@host/a") == "JobCompLoc=https://***@host/a");
  CHECK(hide_secrets("X=a=1,token=b,c,d=2") == "X=a=1,token=***,d=2");
  CHECK(hide_secrets("Licenses=a@srv:5,b@srv:2") == "Licenses=a@srv:5,b@srv:2");
}

}  // namespace
}  // namespace slurmtopo::testing::secret_marks
