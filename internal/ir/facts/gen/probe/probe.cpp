// Asks LLVM's library what opt and llc would make of a triple, without a process for each question.
//
//   probe names   prints a line each of processors, vendors, systems and environments
//   probe         reads triples, and prints the number of each one's answer. After a new
//                 number come the data layout, the width of int, and the C functions.
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/TargetParser/Triple.h>

#include <iostream>
#include <string>
#include <unordered_map>

using llvm::Triple;

template <typename Kind> static void printNames(Kind last, llvm::StringRef (*name)(Kind)) {
  for (int kind = 0; kind <= last; kind++)
    std::cout << name(Kind(kind)).str() << ' ';
  std::cout << '\n';
}

static void answerTriples() {
  std::unordered_map<std::string, size_t> numbers;
  for (std::string line; std::getline(std::cin, line); std::cout << '\n') {
    Triple triple(line);
    llvm::TargetLibraryInfoImpl facts(triple);
    llvm::TargetLibraryInfo library(facts);
    std::string head = '"' + triple.computeDataLayout() + "\" " + std::to_string(library.getIntSize());
    std::string has(llvm::End_LibFunc, false);
    for (unsigned f = llvm::Begin_LibFunc; f < llvm::End_LibFunc; f++)
      has[f] = library.has(llvm::LibFunc(f));

    auto [known, isNew] = numbers.try_emplace(head + has, numbers.size());
    std::cout << known->second;
    if (!isNew)
      continue;
    std::cout << ' ' << head;
    for (unsigned f = llvm::Begin_LibFunc; f < llvm::End_LibFunc; f++)
      if (has[f])
        std::cout << ' ' << llvm::TargetLibraryInfo::getStandardName(llvm::LibFunc(f)).str();
  }
}

int main(int argc, char **) {
  std::ios::sync_with_stdio(false);
  std::cin.tie(nullptr);
  if (argc == 1) {
    answerTriples();
    return 0;
  }
  printNames(Triple::LastArchType, Triple::getArchTypeName);
  printNames(Triple::LastVendorType, Triple::getVendorTypeName);
  printNames(Triple::LastOSType, Triple::getOSTypeName);
  printNames(Triple::LastEnvironmentType, Triple::getEnvironmentTypeName);
}
