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

    def embed(self, ending: str, status: int = 0, option: str = "-Xmx64m") -> str:
        path = f"-Djava.class.path={self.built}"
        return self.run_command(self.built / "embedder", path, ending, option, status=status).stdout

    def test_an_embedded_vm_ends_in_each_way(self) -> None:
        self.assertEqual(self.embed("destroy"), EMBEDDER_START + "destroyed 0\n0 left\n")
        self.assertEqual(self.embed("exit", 7), EMBEDDER_START + "exit hook 7\n")
        self.assertRegex(self.embed("abort", -SIGABRT), "(?s)hooked: .*on purpose.*\nabort hook\n$")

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

    def test_a_crash_ends_the_process_under_libjsig(self) -> None:
        output = self.java("fault", status=-SIGABRT, LD_PRELOAD=self.libjsig())
        self.assertIn("SIGSEGV", output)

    def test_correct_calls_are_not_reported(self) -> None:
        self.assertEqual(self.java(*CHECK, "call,call"), "")

    def test_breaches_of_the_specification_get_a_warning(self) -> None:
        output = self.java(*CHECK, "unchecked,pending,critical")
        self.assertRegex(
            output,
            r"(?s)^WARNING in native method: NewIntArray was called without checking.*\n"
            r"\tat Native.run\(Native Method\).*with an exception pending.*caught"
            r".*GetArrayLength was called inside a critical region",
        )

    def test_mistakes_that_would_corrupt_the_vm_are_fatal(self) -> None:
        for action, complaint in {
            "deleted": "GetObjectClass: the reference is deleted",
            "kind": "DeleteGlobalRef: the reference is of another kind",
            "field type": "GetIntField: the field is of type long",
            "field holder": "GetLongField: the field belongs to Native, not to [I",
            "static": "CallIntMethodV: the method is static",
            "class": "AllocObject: the class is null, or not a class",
            "string": "GetStringLength: the string is null, or not a string",
            "elements": "GetByteArrayElements: the array has elements of another type",
            "overrun": "ReleaseIntArrayElements: something wrote past the end",
            "thread": "NewStringUTF: the JNIEnv belongs to another thread",
        }.items():
            with self.subTest(action):
                output = self.java(*CHECK, action, status=-SIGABRT)
                self.assertIn(f"FATAL ERROR in native method: {complaint}", output)
