"""Embedding the VM, sharing signals with it, and -Xcheck:jni."""

from signal import SIGABRT

from workspace import JDK, ProgramTest

CHECK = ("-Xcheck:jni", "--enable-native-access=ALL-UNNAMED")
EMBEDDER_START = """hooked: Unrecognized option: -Xnone
refused 1
created 0
again -5
before attaching -2
3 nulls
handled its own fault
"""


class NativeCodeTest(ProgramTest):
    source = "Native.java"

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        server = JDK / "lib/server"
        cls.compile_c("native.c", "libnative.so", "-shared", "-fPIC")
        linking = ["-rdynamic", f"-L{server}", "-ljvm", f"-Wl,-rpath,{server}"]
        cls.compile_c("embedder.c", "embedder", *linking)
        cls.compile_c("racing_embedder.c", "racing_embedder", *linking)

    def embed(self, ending: str, status: int = 0, option: str = "-Xmx64m") -> str:
        path = f"-Djava.class.path={self.built}"
        return self.run_command(self.built / "embedder", path, ending, option, status=status).stdout

    def test_an_embedded_vm_ends_in_each_way(self) -> None:
        self.assertEqual(self.embed("destroy"), EMBEDDER_START + "destroyed 0\n0 left\n")
        self.assertEqual(self.embed("exit", 7), EMBEDDER_START + "exit hook 7\n")
        self.assertRegex(self.embed("abort", -SIGABRT), "(?s)hooked: .*on purpose.*\nabort hook\n$")

    def test_other_threads_find_the_vm_only_once_it_has_started(self) -> None:
        self.assertEqual(self.run_command(self.built / "racing_embedder").stdout, "attached 0\n")

    def test_an_agent_may_be_linked_into_the_program(self) -> None:
        for option in "-agentlib:builtin=a", "-agentpath:/none/libbuiltin.so=a", "-Xrunbuiltin:a":
            with self.subTest(option):
                self.assertRegex(
                    self.embed("destroy", option=option),
                    "(?s)\nloaded with a\ncreated 0\n.*\nunloaded\ndestroyed 0\n",
                )

    def libjsig(self) -> str:
        """LD_PRELOAD cannot name a path with a space, as the checkout's may have."""
        (self.folder / "libjsig.so").symlink_to(JDK / "lib/libjsig.so")
        return "./libjsig.so"

    def test_libjsig_chains_a_later_handler(self) -> None:
        output = self.java(CHECK[1], "-Xbatch", "handle,fault", LD_PRELOAD=self.libjsig())
        self.assertEqual(output, "3 nulls\nthe library handled its fault\n")

    def test_chaining_may_be_switched_off(self) -> None:
        words = [CHECK[1], "-XX:-UseSignalChaining", "handle,fault"]
        output = self.java(*words, status=-SIGABRT, LD_PRELOAD=self.libjsig())
        self.assertNotIn("the library handled its fault", output)
        self.assertIn("SIGSEGV", output)

    def test_the_capacity_for_local_references_may_be_limited(self) -> None:
        self.assertEqual(self.java(CHECK[1], "capacity"), "0 0\n0 0\n")
        limit = "-XX:MaxJNILocalCapacity=1000"
        self.assertEqual(self.java(CHECK[1], limit, "capacity"), "0 0\n-1 -1\n")

    def test_a_crash_ends_the_process_under_libjsig(self) -> None:
        output = self.java("fault", status=-SIGABRT, LD_PRELOAD=self.libjsig())
        self.assertIn("SIGSEGV", output)

    def test_a_replaced_handler_is_reported(self) -> None:
        self.assertIn("Warning: SIGFPE handler modified!", self.java(*CHECK, "replace"))
        output = self.java(*CHECK, "-verbose:jni", "replace", LD_PRELOAD=self.libjsig())
        self.assertIn("libjsig is activated", output)
        self.assertNotIn("handler modified", output)

    def test_libjsig_keeps_sigpipe_from_ending_the_process(self) -> None:
        self.assertEqual(self.java(CHECK[1], "pipe", LD_PRELOAD=self.libjsig()), "")

    def test_rebinding_a_method_of_the_library_is_reported(self) -> None:
        self.assertIn("Re-registering of platform native method", self.java(CHECK[1], "rebind"))

    def test_a_mistake_outside_java_frames_shows_the_native_ones(self) -> None:
        self.assertRegex(self.java(*CHECK, "thread", status=-SIGABRT), r"\n\tat use_env\+")

    def test_correct_calls_are_not_reported(self) -> None:
        self.assertEqual(self.java(*CHECK, "call,call"), "")

    def test_breaches_of_the_specification_get_a_warning(self) -> None:
        output = self.java(*CHECK, "unchecked,pending,critical")
        self.assertRegex(
            output,
            r"(?s)^WARNING in native method: JNI call made without checking exceptions when "
            r"required to from CallStaticIntMethodV, in NewIntArray\n"
            r"\tat Native.run\(Native Method\).*JNI call made with exception pending.*caught"
            r".*critical region, in GetArrayLength",
        )

    def test_mistakes_that_would_corrupt_the_vm_are_fatal(self) -> None:
        for action, complaint in {
            "deleted": "Bad global or local ref passed to JNI",
            "kind": "Invalid global JNI handle passed to DeleteGlobalRef",
            "field type": "Field type (instance) mismatch in JNI get/set field operations",
            "field holder": "the field belongs to Native, not to [I, in GetLongField",
            "static": "the method is static, in CallIntMethodV",
            "class": "JNI received a class argument that is not a class, in AllocObject",
            "class name": "JNI class name is not a valid UTF8 string",
            "string": "JNI string operation received a non-string, in GetStringLength",
            "elements": "Array element type mismatch in JNI, in GetByteArrayElements",
            "overrun": "ReleaseIntArrayElements: release array failed bounds check",
            "lender": "ReleaseStringChars called on something not allocated by GetStringChars",
            "thread": "Using JNIEnv in non-Java thread, in NewStringUTF",
        }.items():
            with self.subTest(action):
                output = self.java(*CHECK, action, status=-SIGABRT)
                self.assertIn(f"FATAL ERROR in native method: {complaint}", output)
