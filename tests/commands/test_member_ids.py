"""A member id gives a whole class or an error, however long native code keeps it."""

from workspace import ProgramTest

NATIVE_ACCESS = "--enable-native-access=ALL-UNNAMED"


class MemberIdsTest(ProgramTest):
    source = "StaleIds.java"

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.compile_c("stale_ids.c", "libstale_ids.so", "-shared", "-fPIC")

    def test_ids_of_an_unloaded_class_are_refused(self) -> None:
        expected = [
            "work state 5 6 work state",
            "JVMTI_ERROR_INVALID_METHODID JVMTI_ERROR_INVALID_FIELDID"
            + " NoSuchMethodError NoSuchFieldError" * 2,
        ]
        for kind in ("loader", "hidden"):
            with self.subTest(kind):
                self.assertEqual(self.java(NATIVE_ACCESS, kind).splitlines(), expected)

    def test_a_class_that_is_reached_during_marking_stays_whole(self) -> None:
        output = self.java(NATIVE_ACCESS, "-Xmx32m", "-XX:+StressConcurrentCycles", "race")
        self.assertEqual(output, "wrong 0\n")

    def test_registering_a_native_method_is_logged(self) -> None:
        output = self.java(NATIVE_ACCESS, "-verbose:jni", "loader")
        self.assertIn("[Registering JNI native method StaleIds.describe]", output)
