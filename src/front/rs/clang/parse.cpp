// Runs Clang on a script, with RenderScript's pragmas, and takes its errors as ours.
#include <mutex>
#include <regex>

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Tooling/Tooling.h>
#include <llvm/Support/ErrorHandling.h>
#include <pthread.h>

#include "front/rs/clang/budget.h"
#include "front/rs/clang/importer.h"
#include "front/rs/parser.h"

namespace lanewise::rs {
namespace {

// Clang's checks recurse as deep as a sum is long.
constexpr unsigned stack_bytes = 1U << 30;

// Scripts include these by name, though the prelude has already declared all that they do.
constexpr std::string_view android_headers[] = {
    "allocation",  "allocation_create", "allocation_data", "atomic",   "cl",   "convert", "core",        "core_math",
    "debug",       "element",           "for_each",        "graphics", "io",   "math",    "matrix",      "object",
    "object_info", "object_types",      "quaternion",      "sampler",  "time", "types",   "value_types", "vector_math"};

struct Pragma {
  Location place;
  std::vector<std::string> words;  // without brackets
};

struct Session : clang::DiagnosticConsumer {
  Session(const ParseRequest& given, Unit& made) : request(given), unit(made) {}

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level, const clang::Diagnostic& info) override {
    const bool is_error = level >= clang::DiagnosticsEngine::Error;
    const Location place =
        info.hasSourceManager() ? places.of(info.getSourceManager(), info.getLocation()) : Location();
    if (!is_error && (!place.source || errors.diagnostics.empty())) return;
    llvm::SmallString<128> text;
    info.FormatDiagnostic(text);
    // A vector's type is clear from its name.
    static const std::regex expansion(R"( \((vector of|aka) [^()]*\))");
    errors.diagnostics.push_back(
        {is_error ? Severity::error : Severity::note, place, std::regex_replace(text.c_str(), expansion, "")});
  }

  const ParseRequest& request;
  Unit& unit;
  Places places;
  std::vector<Pragma> pragmas;
  Error errors;
  bool names_halves = false;
  std::optional<Error> refusal;  // it explains the errors, if there are any
};

class PragmaReader : public clang::PragmaHandler {
 public:
  PragmaReader(llvm::StringRef name, Session& session) : PragmaHandler(name), session_(session) {}

  void HandlePragma(clang::Preprocessor& tokens, clang::PragmaIntroducer, clang::Token& token) override {
    Pragma& pragma =
        session_.pragmas.emplace_back(Pragma{session_.places.of(tokens.getSourceManager(), token.getLocation())});
    for (; token.isNot(clang::tok::eod); tokens.LexUnexpandedToken(token)) {
      if (!token.isOneOf(clang::tok::l_paren, clang::tok::r_paren)) pragma.words.push_back(tokens.getSpelling(token));
    }
  }

 private:
  Session& session_;
};

Reduction reduction_of(const Pragma& pragma, Importer& importer) {
  const std::vector<std::string>& words = pragma.words;
  if (words.size() % 2 == 0)
    throw Refusal{error(pragma.place, "a reduction is like 'reduce(NAME) accumulator(FUNCTION)'")};
  Reduction made = {words[2], pragma.place};
  const std::map<std::string, const Function**> roles = {{"initializer", &made.initializer},
                                                         {"accumulator", &made.accumulator},
                                                         {"combiner", &made.combiner},
                                                         {"outconverter", &made.outconverter}};
  for (size_t index = 3; index < words.size(); index += 2) {
    if (words[index] == "halter") continue;  // only a licence to stop early
    if (!roles.contains(words[index])) throw Refusal{error(pragma.place, "a reduction has no '{}'", words[index])};
    *roles.at(words[index]) = importer.function_named(words[index + 1]);
    if (*roles.at(words[index]) == nullptr)
      throw Refusal{error(pragma.place, "there is no function '{}'", words[index + 1])};
  }
  if (made.accumulator == nullptr) throw Refusal{error(pragma.place, "a reduction needs an accumulator")};
  return made;
}

class Consumer : public clang::ASTConsumer {
 public:
  explicit Consumer(Session& session) : session_(session) {}

  void HandleTranslationUnit(clang::ASTContext& context) override {
    if (!session_.errors.diagnostics.empty()) return;
    session_.refusal.reset();
    try {
      Importer importer(context, session_.places, session_.unit);
      importer.import_exports();
      for (const Pragma& pragma : session_.pragmas) obey(pragma, importer);
      importer.import_bodies();
    } catch (const Refusal& refusal) {
      session_.refusal = refusal.error;
    }
  }

 private:
  void obey(const Pragma& pragma, Importer& importer) {
    const std::vector<std::string>& words = pragma.words;
    if (words[0].starts_with("rs_fp_")) session_.unit.is_relaxed = words[0] != "rs_fp_full";
    if (words[0] == "version" && words != std::vector<std::string>{"version", "1"}) {
      throw Refusal{error(pragma.place, "the only version of RenderScript is 1")};
    }
    if (words[0] == "rs" && words.size() > 1 && words[1] == "reduce")
      session_.unit.reductions.push_back(reduction_of(pragma, importer));
  }

  Session& session_;
};

bool is_for_graphics(llvm::StringRef name) {
  return (name.starts_with("rsg") && name.size() > 3 && llvm::isUpper(name[3])) || name.starts_with("rs_program_") ||
         name == "rs_mesh" || name == "rs_font";
}

class Action : public clang::ASTFrontendAction {
 public:
  explicit Action(Session& session) : session_(session) {}

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler, llvm::StringRef) override {
    clang::Preprocessor& tokens = compiler.getPreprocessor();
    for (const char* name : {"version", "rs", "rs_fp_full", "rs_fp_relaxed", "rs_fp_imprecise"}) {
      tokens.AddPragmaHandler(new PragmaReader(name, session_));
    }
    auto budget = std::make_unique<Budget>(tokens.getSourceManager(), session_.places);
    tokens.setPreprocessToken(true);  // to see those in the arguments of macros too
    tokens.setTokenWatcher([&tokens, &session = session_, &spent = *budget](const clang::Token& token) {
      spent.count(token);
      if (token.isNot(clang::tok::identifier)) return;
      const llvm::StringRef name = token.getIdentifierInfo()->getName();
      session.names_halves |= name.rtrim("234").ends_with("half");
      if (session.refusal || !is_for_graphics(name)) return;
      session.refusal =
          unsupported(session.places.of(tokens.getSourceManager(), token.getLocation()),
                      "'{}' belongs to RenderScript's graphics API, which is not supported", tokens.getSpelling(token));
    });
    tokens.addPPCallbacks(std::move(budget));
    return std::make_unique<Consumer>(session_);
  }

 private:
  Session& session_;
};

// Clang's own -D would come before the prelude, and so change that too.
std::string definitions_for(const Options& options) {
  std::string text;
  for (std::string define : options.defines) {
    if (define.find('=') == std::string::npos) define += "=1";
    define[define.find('=')] = ' ';
    std::ranges::replace_if(define, [](char letter) { return letter == '\n' || letter == '\r'; }, ' ');
    text += fmt::format("#define {}\n\n", define);
  }
  return text;
}

// The triple is fixed, so that no layout depends on the host.
std::vector<std::string> arguments_for(const ParseRequest& request, bool with_halves) {
  const std::string runtime(runtime_folder);
  std::vector<std::string> arguments = {"clang",
                                        "-fsyntax-only",
                                        "-xc",
                                        "-std=c99",
                                        "--target=x86_64-unknown-none",
                                        "-nostdinc",
                                        "-fno-builtin",
                                        "-fsigned-char",
                                        "-flax-vector-conversions=none",
                                        "-w",
                                        "-fno-caret-diagnostics",
                                        "--no-default-config",
                                        "-isystem",
                                        runtime,
                                        "-include",
                                        runtime + "prelude.rsh"};
  if (with_halves) arguments.push_back("-D__WITH_HALVES");
  arguments.insert(arguments.end(), {"-include", runtime + "defines.rsh"});
  for (const std::filesystem::path& folder : request.options.include_folders)
    arguments.push_back("-I" + folder.string());
  arguments.insert(arguments.end(), {"--", request.source->name});
  return arguments;
}

Result<> parse_with_clang(const ParseRequest& request, Unit& unit, bool with_halves = false) {
  const auto ours = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  const auto all = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(llvm::vfs::getRealFileSystem());
  all->pushOverlay(ours);
  const auto add = [&](const std::string& path, std::string_view text) {
    ours->addFile(path, 0, llvm::MemoryBuffer::getMemBufferCopy(text));
  };
  add(request.source->name, request.source->text);
  add(fmt::format("{}defines.rsh", runtime_folder), definitions_for(request.options));
  for (const RuntimeHeader& header : request.runtime)
    add(fmt::format("{}{}", runtime_folder, header.name), header.text);
  for (const std::string_view name : android_headers) add(fmt::format("{}rs_{}.rsh", runtime_folder, name), "");

  Session session(request, unit);
  const auto files = llvm::makeIntrusiveRefCnt<clang::FileManager>(clang::FileSystemOptions(), all);
  clang::tooling::ToolInvocation invocation(arguments_for(request, with_halves), std::make_unique<Action>(session),
                                            files.get());
  invocation.setDiagnosticConsumer(&session);
  try {
    invocation.run();
  } catch (const Refusal& past_budget) {
    return located(past_budget.error, {request.source});
  } catch (const std::bad_alloc&) {
    return error({request.source}, "there is not enough memory to parse it");
  }
  // With overloads for halves, sqrt(2) is ambiguous, so a script gets them only if it cannot do without.
  if (!with_halves && session.names_halves && !session.errors.diagnostics.empty())
    return parse_with_clang(request, unit, true);
  if (session.refusal) return located(*session.refusal, {request.source});
  if (!session.errors.diagnostics.empty()) return located(session.errors, {request.source});
  return {};
}

}  // namespace

void lanewise_parse_renderscript(const ParseRequest& request, Unit& unit, Result<>& outcome) {
  // Where malloc fails, LLVM would abort.
  static std::once_flag is_handled;
  std::call_once(is_handled, [] {
    llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { throw std::bad_alloc(); });
  });

  // llvm::thread, which could also set the size of the stack, aborts if there is no room for it.
  auto parse = [&] { outcome = parse_with_clang(request, unit); };
  const auto start = [](void* work) -> void* { return (*static_cast<decltype(parse)*>(work))(), nullptr; };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack_bytes);
  if (pthread_t thread; pthread_create(&thread, &attributes, start, &parse) == 0) {
    pthread_join(thread, nullptr);
  } else {
    outcome = error({request.source}, "there is not enough memory for the parser's stack of {} MiB", stack_bytes >> 20);
  }
  pthread_attr_destroy(&attributes);
}

}  // namespace lanewise::rs
