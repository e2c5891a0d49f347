#include "lint/engine/templates.hpp"

#include "tests/support/catch.hpp"
#include "tests/support/linting.hpp"

namespace slurmtopo::lint {
namespace {

/// The text that each finding points at.
testing::Strings mistakes_in(const std::string& text, std::string_view name = "slurm.conf") {
  testing::Strings found;
  for (const Finding& finding :
       lint_template(text, name, testing::release_of("25.05"), {}, {}).findings) {
    found.push_back(text.substr(finding.span.begin, finding.span.end - finding.span.begin));
  }
  return found;
}

TEST_CASE("a template is not blamed for what a tag supplies, or for two branches at once") {
  const std::string text = GENERATE(
      "KillWait={{ wait | default(30) }}\nSelectType=select/{{ kind }}\n",
      "KillWait=<%= @wait %>\nSelectType={select}\nMaxJobCount=${COUNT}\n",
      "{% if a %}\nNodeName=n1\nKillWait=1\n{% else %}\nNodeName=n1\nKillWait=2\n{% endif %}\n",
      "{% if a %}KillWait=1 {% else %} WaitTime=2{% endif %}\n",
      "{% for k, v in all.items() %}\n{{ k }}={{ v }}\n{% endfor %}\n{{ more }}\n",
      "NodeName={{ n }}{{ ' ' -}}\n  {% if g %} Gres=gpu:{{ g }} {% endif -%}\n  CPUs=4 Weight=1\n",
      "PartitionName=p {% if a %}\nPreemptMode=OFF State=UP{% endif %}\n",
      "NodeName=n[1-{{ last }}] \\\n{% if g %}\n Gres=gpu:1 \\\n{% endif %}\n Weight=1\n",
      "PartitionName=p Nodes=a,\\\n{{ rest }} Default=YES\n",
      "{# not a\nline of Slurm's #}\n<%# nor\nthis %>\n{{/* or this */}}\n",
      "{% set x = {'a': 1,\n 'b': 2} %}\n{% macro m() %}\n  some words\n{% endmacro %}\n",
      "{% if slurm_version is version('23.11', '<') %}\nSelectType=select/cons_res\n{% endif %}\n",
      "<% if @version < 2311 { -%>\nSchedulerPort=1\n<% } -%>\n",
      "Include {{ dir }}/nodes.conf\nInclude missing.conf\nPartitionName=p Nodes=elsewhere\n",
      "DownNodes={{ n }} Reason=\"out for {{ why }} today\"\nKillWait = {{ a }} {{ b }}\n",
      "{{ if .A }}\nKillWait={{ .B }}\n{{- end }}\n");
  CAPTURE(text);
  CHECK(mistakes_in(text).empty());
}

TEST_CASE("a template's literal mistakes are found, also beside tags and in any branch") {
  const auto [text, mistake] = GENERATE(table<std::string, std::string>({
      {"KilWait={{ wait }}\n", "KilWait"},
      {"KillWait={{ wait }\nWaitTime=1\n", "{{"},
      {"KillWait={{ wait }\nWaitTime={{ time }}\n", "{{"},
      {"{% if a }\nWaitTime=1\n{% endif %}\n", "{%"},
      {"KillWait=<%= @wait >\n", "<%"},
      {"SchedulerPort=<%= @port %>\n", "SchedulerPort"},
      {"NodeName={name} CPUs={cpus} Wieght=1\n", "Wieght"},
      {"PartitionName={{ p }} MaxTime=1d Nodes={{ n }}\n", "1d"},
      {"NodeName=n1 {% if g %}Gress=gpu:1{% endif %}\n", "Gress"},
      {"NodeName={{ n }} \\\n  CPUs=many\n", "many"},
      {"{% if a %}\nSelectType=select/cons_res\n{% else %}\nSelectType=select/linear\n{% endif "
       "%}\n",
       "select/cons_res"},
      {"{% if version > 1 %}\nA=1\n{% endif %}\nPrologFlags=Contian\n", "Contian"},
      {"<% @all.each do |a| -%>\nNodeName=<%= a %>\n<% end -%>\n\nKillWait=1\nstray words\n",
       "stray"},
  }));
  CAPTURE(text);
  CHECK(mistakes_in(text) == testing::Strings{mistake});
}

TEST_CASE("a template is judged by the keys of the file that it becomes") {
  CHECK(mistakes_in("ConstrainCores={{ a }}\nConstrainRam=yes\n", "cgroup.conf") ==
        testing::Strings{"ConstrainRam"});
  CHECK(mistakes_in("NodeName={{ n }} Name=gpu File=/dev/nvidia{{ i }}\n", "gres.conf").empty());
  CHECK(mistakes_in("DbdHost={{ a }}\nSlurmctldPidFile=/a\nPurgeJobAfter={{ b }}\n",
                    "slurmdbd.conf") == testing::Strings{"SlurmctldPidFile"});
  CHECK(lint_template("required a.so\n", "plugstack.conf", testing::release_of("25.05"), {}, {})
            .not_checked.starts_with("the whole file"));
}

}  // namespace
}  // namespace slurmtopo::lint
