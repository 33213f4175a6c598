# Writes OUTPUT, a source file with a hash of the library's sources. A model file's cache is used only under the same.
file(GLOB_RECURSE sources src/*.cpp src/*.hpp include/*.hpp)
set(hashes ${POINTER_SIZE})
foreach(source IN LISTS sources)
  file(SHA256 ${source} hash)
  string(APPEND hashes ${hash})
endforeach()
string(SHA256 hash ${hashes})
file(WRITE ${OUTPUT} "namespace foveate {\nconst char* source_hash() { return \"${hash}\"; }\n}\n")
