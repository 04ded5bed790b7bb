#include "cli/finding_reports.h"

#include <algorithm>
#include <cctype>

#include <fmt/core.h>

#include "base/files.h"

namespace lanewise::cli {
namespace {

std::string file_of(const Location& location) { return location.source ? location.source->name : ""; }

Json place_json(const Location& location) {
  return {{"file", file_of(location)}, {"line", location.line}, {"column", location.column}};
}

Json invocation_json(const symbols::Invocation& invocation) {
  const auto [x, y, z] = invocation.id;
  if (invocation.stage == spv::ExecutionModel::Fragment) return {{"pixel", {x, y}}};
  if (invocation.stage == spv::ExecutionModel::Vertex) return {{"vertex", x}, {"instance", y}};
  return {{"global", invocation.id},
          {"workgroup", invocation.group},
          {"local", invocation.local},
          {"subgroup", invocation.subgroup},
          {"lane", invocation.lane}};
}

Json site_json(const check::Site& site) {
  Json json = place_json(site.location);
  json["message"] = site.message;
  json["invocation"] = site.invocation ? invocation_json(*site.invocation) : Json();
  json["stack"] = Json::array();
  for (const symbols::Frame& frame : site.stack) {
    json["stack"].push_back({{"function", frame.function}});
    json["stack"].back().update(place_json(frame.location));
  }
  return json;
}

Json sarif_text(const std::string& text) { return {{"text", text}}; }

Json sarif_location(const Location& location) {
  Json place = {{"artifactLocation", {{"uri", uri_of(file_of(location))}}}};
  if (location.line != 0) {
    // Ours counts bytes.
    const std::string_view before =
        symbols::line_text(*location.source, location.line).substr(0, std::max(location.column, 1U) - 1);
    const auto continuing = std::ranges::count_if(before, [](unsigned char byte) { return (byte & 0xC0) == 0x80; });
    place["region"] = {{"startLine", location.line}, {"startColumn", std::max(location.column, 1U) - continuing}};
  }
  return {{"physicalLocation", place}};
}

Json sarif_stack(const check::Site& site) {
  Json stack = {{"message", sarif_text(site.invocation ? site.invocation->description() : site.message)},
                {"frames", Json::array()}};
  for (const symbols::Frame& frame : site.stack) {
    Json location = sarif_location(frame.location);
    location["logicalLocations"] = Json::array({{{"name", frame.function}, {"kind", "function"}}});
    stack["frames"].push_back({{"location", location}});
  }
  return stack;
}

}  // namespace

Json finding_json(const check::Finding& finding) {
  Json json = {{"kind", name_of(finding.kind)}};
  json.update(site_json(finding.site));
  json["variable"] = finding.variable.empty() ? Json() : Json(finding.variable);
  json["other"] = finding.other ? site_json(*finding.other) : Json();
  json["notes"] = finding.notes;
  json["count"] = finding.count;
  return json;
}

Json sarif_result(const check::Finding& finding) {
  std::string text = finding.site.message;
  for (const std::string& note : finding.notes) text += "; " + note;
  Json result = {{"ruleId", name_of(finding.kind)},
                 {"ruleIndex", static_cast<int>(finding.kind)},
                 {"level", "error"},
                 {"message", sarif_text(text)},
                 {"locations", Json::array({sarif_location(finding.site.location)})},
                 {"occurrenceCount", finding.count},
                 {"stacks", Json::array({sarif_stack(finding.site)})}};
  if (!finding.other) return result;
  Json related = sarif_location(finding.other->location);
  related["message"] = sarif_text(finding.other->message);
  result["relatedLocations"] = Json::array({related});
  if (const Json stack = sarif_stack(*finding.other); stack != result["stacks"][0]) result["stacks"].push_back(stack);
  return result;
}

Json sarif_log(Json results, bool ran_to_end) {
  Json rules = Json::array();
  for (const check::KindText& kind : check::kind_texts) {
    rules.push_back({{"id", kind.name}, {"shortDescription", sarif_text(std::string(kind.summary))}});
  }
  const Json run = {{"tool", {{"driver", {{"name", "Lanewise"}, {"version", LANEWISE_VERSION}, {"rules", rules}}}}},
                    {"invocations", Json::array({{{"executionSuccessful", ran_to_end}}})},
                    {"columnKind", "unicodeCodePoints"},
                    {"results", std::move(results)}};
  return {
      {"$schema", "https://json.schemastore.org/sarif-2.1.0.json"}, {"version", "2.1.0"}, {"runs", Json::array({run})}};
}

}  // namespace lanewise::cli
