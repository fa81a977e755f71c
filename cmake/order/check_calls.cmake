# Refuses a reference to a function or variable that is defined higher up. The includes alone do not
# show these: a low header may declare what a high file defines. NM is the path of nm.
cmake_minimum_required(VERSION 3.18)
include("${CMAKE_CURRENT_LIST_DIR}/rules.cmake")

# nm prints "PATH/FILE.o: SYMBOL TYPE ...", where the type U is a reference to another object.
foreach(module IN LISTS modules)
  execute_process(COMMAND "${NM}" -A -P -g ${${module}_objects}
                  OUTPUT_VARIABLE symbols RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "${NM} cannot list the symbols of ${module}: ${status}")
  endif()
  string(REGEX MATCHALL "[^/\n]+\\.o: [^ \n]+ U" ${module}_references "${symbols}")
  string(REGEX MATCHALL "[^/\n]+\\.o: [^ \n]+ [BCDGRSTi]" definitions "${symbols}")
  foreach(definition IN LISTS definitions)
    string(REGEX MATCH "(.+)\\.o: ([^ ]+)" definition "${definition}")
    set(definer/${CMAKE_MATCH_2} ${module} "${CMAKE_MATCH_1}")
  endforeach()
endforeach()

foreach(module IN LISTS modules)
  foreach(reference IN LISTS ${module}_references)
    string(REGEX MATCH "(.+)\\.o: ([^ ]+)" reference "${reference}")
    set(symbol "${CMAKE_MATCH_2}")
    if(DEFINED definer/${symbol})
      check_use(${module} "${CMAKE_MATCH_1}" ${definer/${symbol}} "uses the symbol ${symbol}")
    endif()
  endforeach()
endforeach()
finish()
