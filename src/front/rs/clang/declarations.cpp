// Types, variables and functions.
#include <clang/AST/Attr.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/StringExtras.h>

#include "base/files.h"
#include "base/limits.h"
#include "front/rs/clang/importer.h"

namespace lanewise::rs {
namespace {

// The prelude repeats the text of every attribute as an annotation, because C drops `kernel`.
bool is_marked_as_kernel(const clang::FunctionDecl& function) {
  return llvm::any_of(function.specific_attrs<clang::AnnotateAttr>(), [](const clang::AnnotateAttr* note) {
    llvm::SmallVector<llvm::StringRef> words;
    llvm::SplitString(note->getAnnotation(), words, "(), ");
    return llvm::is_contained(words, "kernel");
  });
}

}  // namespace

Location Places::of(const clang::SourceManager& files, clang::SourceLocation place) {
  if (place.isInvalid()) return {};
  const auto [file, offset] = files.getDecomposedLoc(files.getFileLoc(place));
  const auto [known, is_new] = sources_.try_emplace(file);
  if (const auto entry = files.getFileEntryRefForID(file);
      is_new && entry && !entry->getName().starts_with(runtime_folder)) {
    known->second = make_source(entry->getName().str(), files.getBufferData(file));
  }
  if (!known->second) return {};
  return {known->second, files.getLineNumber(file, offset), files.getColumnNumber(file, offset)};
}

Importer::Level::Level(Importer& importer, clang::SourceLocation place)
    : importer_(importer), outer_(std::exchange(importer.here_, importer.place_of(place))) {
  if (++importer.depth_ > limits::expression_depth)
    importer.refuse("the code nests deeper than the limit of {}", limits::expression_depth);
}

Importer::Level::~Level() {
  --importer_.depth_;
  importer_.here_ = outer_;
}

void Importer::import_exports() {
  for (const clang::Decl* each : context_.getTranslationUnitDecl()->decls()) {
    if (!place_of(each->getLocation()).source) continue;
    if (const auto* global = llvm::dyn_cast<clang::VarDecl>(each); global && !global->hasExternalStorage())
      variable(*global);
    const auto* defined = llvm::dyn_cast<clang::FunctionDecl>(each);
    if (defined == nullptr || !defined->doesThisDeclarationHaveABody()) continue;
    if (defined->isExternallyVisible() && !defined->isInlineSpecified()) {
      function(*defined);
    } else if (is_marked_as_kernel(*defined)) {
      throw Refusal{error(place_of(defined->getLocation()), "a kernel cannot be static or inline")};
    }
  }
}

const Function* Importer::function_named(std::string_view name) {
  for (const clang::NamedDecl* each : context_.getTranslationUnitDecl()->lookup(&context_.Idents.get(name))) {
    if (each->getAsFunction() != nullptr && each->getAsFunction()->hasBody()) return function(*each->getAsFunction());
  }
  return nullptr;
}

void Importer::import_bodies() {
  for (; !bodies_.empty(); bodies_.pop_front()) bodies_.front().first->body = statement(bodies_.front().second);
}

const Type* Importer::type(clang::QualType given) {
  const clang::QualType bare = given.getCanonicalType().getUnqualifiedType();
  const auto [known, is_new] = types_.try_emplace(bare.getTypePtr());
  if (!is_new) return known->second;
  Type& made = unit_.types.emplace_back();
  known->second = &made;
  made.name = given.getUnqualifiedType().getAsString(context_.getPrintingPolicy());
  if (bare->isFunctionType()) refuse("a GPU has no function pointers");
  if (++depth_ > limits::expression_depth)
    refuse("the type nests deeper than the limit of {}", limits::expression_depth);
  if (!bare->isIncompleteType() || bare->isIncompleteArrayType()) lay_out(made, bare);
  --depth_;
  return &made;
}

void Importer::lay_out(Type& made, clang::QualType bare) {
  using enum Type::Kind;
  const auto set_size = [&](uint64_t bytes) {
    if (bytes >= limits::script_bytes)
      refuse("'{}' is larger than the limit of {} MiB", made.name, limits::script_bytes >> 20);
    made.size = bytes;
  };
  if (const clang::ArrayType* list = context_.getAsArrayType(bare)) {
    // C calls its length variable even if a const int gives it.
    clang::Expr::EvalResult length;
    const auto* varying = llvm::dyn_cast<clang::VariableArrayType>(list);
    if (varying && (!varying->getSizeExpr() || !varying->getSizeExpr()->EvaluateAsInt(length, context_))) {
      refuse("a GPU has no arrays of variable length");
    }
    const auto* fixed = llvm::dyn_cast<clang::ConstantArrayType>(list);
    made.count = fixed     ? fixed->getSize().getLimitedValue(UINT32_MAX)
                 : varying ? length.Val.getInt().getLimitedValue(UINT32_MAX)
                           : 0;
    made.kind = array;
    made.element = type(list->getElementType());
    made.alignment = made.element->alignment;
    return set_size(uint64_t{made.count} * made.element->size);
  }
  set_size(context_.getTypeSizeInChars(bare).getQuantity());
  made.alignment = context_.getTypeAlignInChars(bare).getQuantity();
  const clang::RecordDecl* structure = bare->getAsRecordDecl();
  made.is_allocation = structure != nullptr && structure->getName() == "rs_allocation";
  if (made.is_allocation || bare->isPointerType()) {
    made.kind = pointer;
    made.points_to_const = !made.is_allocation && bare->getPointeeType().isConstQualified();
    made.element = type(made.is_allocation ? clang::QualType(context_.VoidTy) : bare->getPointeeType());
  } else if (structure != nullptr) {
    made.kind = record;
    for (const clang::FieldDecl* field : structure->fields()) {
      const Level level(*this, field->getLocation());
      if (field->isBitField()) refuse("bit-fields are not supported");
      made.members.push_back({field->getNameAsString(), type(field->getType()),
                              static_cast<uint32_t>(context_.getFieldOffset(field) / 8)});
    }
  } else if (const auto* vector = bare->getAs<clang::VectorType>();
             vector && vector->getNumElements() <= 4 && vector->getNumElements() > 1) {
    made.kind = number;
    made.element = type(vector->getElementType());
    made.scalar = made.element->scalar;
    made.count = vector->getNumElements();
    made.name = made.element->name + std::to_string(made.count);
  } else if (bare->isRealType() && made.size <= 8) {
    using enum spirv::ScalarKind;
    made.kind = number;
    made.scalar = {bare->isBooleanType()                      ? boolean
                   : bare->isFloatingType()                   ? floating_point
                   : bare->isSignedIntegerOrEnumerationType() ? signed_integer
                                                              : unsigned_integer,
                   static_cast<uint8_t>(8 * made.size)};
    made.name = name_of(made.scalar);
  } else {
    refuse("the type '{}' is not supported", made.name);
  }
}

Variable* Importer::variable(const clang::VarDecl& given) {
  const auto [known, is_new] = variables_.try_emplace(given.getCanonicalDecl());
  if (!is_new) return known->second;
  const clang::VarDecl* defined = given.getDefinition();
  if (defined == nullptr) defined = given.getMostRecentDecl()->getActingDefinition();
  if (defined == nullptr) throw Refusal{error(here_, "'{}' is declared but never defined", given.getNameAsString())};
  const Level level(*this, defined->getLocation());
  Variable& made = unit_.variables.emplace_back();
  known->second = &made;
  made = {.name = defined->getNameAsString(),
          .type = type(defined->getType()),
          .place = here_,
          .is_global = defined->hasGlobalStorage(),
          .is_exported = defined->isFileVarDecl() && defined->isExternallyVisible(),
          .is_const = context_.getBaseElementType(defined->getType()).isConstQualified()};
  if (made.is_global) unit_.globals.push_back(&made);
  if (defined->hasInit()) made.initializer = initializer(*defined->getInit());
  return &made;
}

const Function* Importer::function(const clang::FunctionDecl& given) {
  const auto [known, is_new] = functions_.try_emplace(given.getCanonicalDecl());
  if (!is_new) return known->second;
  const clang::FunctionDecl* defined = given.getDefinition();
  if (defined == nullptr && !given.isImplicit() && place_of(given.getLocation()).source) {
    throw Refusal{error(here_, "'{}' is called but never defined", given.getNameAsString())};
  }
  const Level level(*this, (defined != nullptr ? defined : &given)->getLocation());
  Function& made = unit_.functions.emplace_back();
  known->second = &made;
  made = {.name = given.getNameAsString(), .place = here_, .result = type(given.getReturnType())};
  if (defined == nullptr) return &made;
  if (defined->isVariadic()) refuse("a function with a variable number of arguments is not supported");
  made.is_exported = defined->isExternallyVisible() && !defined->isInlineSpecified();
  made.is_kernel = is_marked_as_kernel(*defined);
  made.end = place_of(defined->getEndLoc());
  for (const clang::ParmVarDecl* parameter : defined->parameters()) made.parameters.push_back(variable(*parameter));
  bodies_.emplace_back(&made, defined->getBody());
  return &made;
}

Initializer Importer::initializer(const clang::Expr& given) {
  Initializer made;
  add_leaves(given, 0, made);
  return made;
}

void Importer::add_leaves(const clang::Expr& given, uint32_t offset, Initializer& initializer) {
  const Level level(*this, given.getExprLoc());
  if (llvm::isa<clang::ImplicitValueInitExpr>(given)) return;
  const Type* whole = type(given.getType());
  const auto* parts = llvm::dyn_cast<clang::InitListExpr>(&given);
  if (const auto* text = llvm::dyn_cast<clang::StringLiteral>(given.IgnoreParens());
      text && whole->is(Type::Kind::array)) {
    for (uint32_t index = 0; index < std::min(text->getLength(), whole->count); ++index) {
      initializer.leaves.push_back(
          {offset + index * whole->element->size, number(whole->element, text->getCodeUnit(index))});
    }
  } else if (parts == nullptr || !whole->is_aggregate()) {
    initializer.leaves.push_back({offset, folded(given)});
  } else {
    const clang::RecordDecl* structure = given.getType()->getAsRecordDecl();
    for (uint32_t index = 0; index < parts->getNumInits(); ++index) {
      const uint32_t start = structure == nullptr   ? index * whole->element->size
                             : structure->isUnion() ? 0
                                                    : whole->members[index].offset;
      if (parts->getInit(index) != nullptr) add_leaves(*parts->getInit(index), offset + start, initializer);
    }
  }
}

}  // namespace lanewise::rs
