import java.awt.*;
import java.awt.event.InputEvent;
import java.awt.image.BufferedImage;
import java.util.Arrays;
import java.util.concurrent.*;
import javax.swing.*;

/** Shows a button, looks at it on the screen, and clicks it. */
public class Window {
    public static void main(String[] args) throws Exception {
        CountDownLatch clicked = new CountDownLatch(1);
        JButton button = new JButton("Grüße");
        SwingUtilities.invokeAndWait(() -> {
            button.setBackground(Color.GREEN);
            button.setForeground(Color.RED);
            button.addActionListener(event -> clicked.countDown());
            JFrame frame = new JFrame();
            frame.add(button);
            frame.setSize(200, 100);
            frame.setVisible(true);
        });
        Robot robot = new Robot();
        for (Color colour : new Color[] {Color.GREEN, Color.RED}) {
            while (!shows(robot.createScreenCapture(new Rectangle(200, 100)), colour)) robot.delay(20);
        }
        robot.mouseMove(100, 50);
        robot.mousePress(InputEvent.BUTTON1_DOWN_MASK);
        robot.mouseRelease(InputEvent.BUTTON1_DOWN_MASK);
        System.out.println("painted, and clicked: " + clicked.await(1, TimeUnit.MINUTES));
        System.exit(0);
    }

    static boolean shows(BufferedImage screen, Color colour) {
        return Arrays.stream(screen.getRGB(0, 0, 200, 100, null, 0, 200)).anyMatch(pixel -> pixel == colour.getRGB());
    }
}
